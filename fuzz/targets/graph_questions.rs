//! Shared by the code graph's targets: asks every kind of question of a graph.

use graphify_core::{Budget, Graph, PathOptions, Walk};

/// Panics if an answer passes its budget.
pub fn ask_everything(graph: &Graph) {
    let tokens = 20 + graph.stats().edges * 37 % 300;
    let (budget, path) = (
        Budget::tokens(tokens),
        PathOptions {
            undirected: true,
            ..PathOptions::default()
        },
    );
    let mut answers = vec![
        graph.ask("architecture", &Walk::default(), budget),
        graph.hubs(3, Some(50.0), budget),
    ];
    let last = graph.nodes().last().map_or("", |(_, node)| &node.id);
    for (_, node) in graph.nodes().take(4) {
        let (name, file) = (&*node.qualified_name, graph.path(node.file));
        let lines = [(file.to_owned(), vec![node.lines.name..=node.lines.last])].into();
        answers.extend([
            graph.describe(&node.id, budget),
            graph.describe(&format!("{file}:{}", node.lines.name), budget),
            graph.callers(name, budget),
            graph.callees(name, budget),
            graph.neighbours(name, "", budget),
            graph.shortest_path(name, last, path, budget),
            graph.impact_of_names(&[name.into()], None, budget),
            graph.impact(&graph.change_at(&lines), budget),
            graph.community(node.community.unwrap_or(0), budget),
            graph.ask(&format!("subclasses of {name}"), &Walk::default(), budget),
            graph.ask(
                &format!("{name} {}", node.doc),
                &Walk {
                    depth: Some(2),
                    ..Walk::default()
                },
                budget,
            ),
        ]);
    }
    for answer in answers {
        assert!(answer.to_string().len() <= tokens * 3, "{answer:?}");
    }
    for page in [graph.report(), graph.wiki(), graph.questions()] {
        assert!(budget.cut(&page).len() <= tokens * 3, "{page}");
    }
}
