//! Shared by the code graph's targets: asks every kind of question of a graph.

use graphify_core::{Budget, Graph, PathOptions, Walk, render};

/// Panics if an answer passes its budget.
pub fn ask_everything(graph: &Graph) {
    let tokens = 20 + graph.stats().edges * 37 % 300;
    let (budget, path) = (
        Budget::tokens(tokens),
        PathOptions::default().with_undirected(true),
    );
    let mut answers = vec![
        graph.ask("architecture", &Walk::default(), budget),
        render::hubs(graph, 3, Some(50.0), budget),
    ];
    let last = graph.nodes().last().map_or("", |(_, node)| &node.id);
    for (_, node) in graph.nodes().take(4) {
        let (name, file) = (&*node.qualified_name, graph.path(node.file));
        let lines = [(file.to_owned(), vec![node.lines.name..=node.lines.last])].into();
        answers.extend([
            render::describe(graph, &node.id, budget),
            render::describe(graph, &format!("{file}:{}", node.lines.name), budget),
            render::callers(graph, name, budget),
            render::callees(graph, name, budget),
            render::neighbours(graph, name, "", budget),
            render::shortest_path(graph, name, last, path, budget),
            render::impact_of_names(graph, &[name.into()], None, budget),
            render::impact(graph, &graph.change_at(&lines), budget),
            render::community(graph, node.community.unwrap_or(0), budget),
            graph.ask(&format!("subclasses of {name}"), &Walk::default(), budget),
            graph.ask(
                &format!("{name} {}", node.doc),
                &Walk::default().with_depth(2),
                budget,
            ),
        ]);
    }
    for answer in answers {
        assert!(answer.to_string().len() <= tokens * 3, "{answer:?}");
    }
    for page in [
        graph.report(),
        render::wiki(graph),
        render::questions(graph),
    ] {
        assert!(budget.cut(&page).len() <= tokens * 3, "{page}");
    }
}
