//! Answers each question with the query that it names.

use serde_json::json;

use super::pulls;
use super::question::{Page, Question, given};
use super::reply::{Context, Reply};
use crate::{Engine, Error, PathOptions, Walk, render};

const HUBS: usize = 10;

pub fn dispatch(question: Question, context: &Context<'_>) -> Result<Reply, Error> {
    let codebase = context.codebase();
    let graph = codebase.graph();
    let budget = context.budget;
    let refusal = |why: &str| Ok(Reply::new(why, true));
    let answer = match question {
        Question::QueryGraph { question, .. } if question.trim().is_empty() => {
            return refusal("the question is empty; give a name or a few words");
        }
        Question::QueryGraph {
            question,
            mode,
            depth,
            context_filter,
            demote_docs,
        } => {
            let walk = Walk {
                mode: mode.unwrap_or_default(),
                depth,
                contexts: context_filter.unwrap_or_default(),
                ranks_all_alike: demote_docs == Some(false),
            };
            render::ask(codebase, &question, &walk, budget)
        }
        Question::GetNode { label, node_id } => {
            let Some(name) = given(node_id.as_deref()).or(label.as_deref()) else {
                return refusal(NO_LABEL);
            };
            render::describe(codebase, name, budget)
        }
        Question::GetNeighbors {
            label,
            node_id,
            relation_filter,
        } => {
            let Some(name) = given(node_id.as_deref()).or(label.as_deref()) else {
                return refusal(NO_LABEL);
            };
            render::neighbours(codebase, name, &relation_filter.unwrap_or_default(), budget)
        }
        Question::Callers(name) => render::callers(codebase, &name, budget),
        Question::Callees(name) => render::callees(codebase, &name, budget),
        Question::ShortestPath {
            source,
            target,
            max_hops,
            undirected,
        } => {
            let mut options = PathOptions::default().with_undirected(undirected == Some(true));
            options.max_hops = max_hops.unwrap_or(options.max_hops);
            render::shortest_path(codebase, &source, &target, options, budget)
        }
        Question::GetImpact {
            targets: Some(targets),
            base,
            depth,
        } if !targets.is_empty() => {
            if given(base.as_deref()).is_some() {
                return refusal("give either targets or a base, not both");
            }
            render::impact_of_names(codebase, &targets, depth, budget)
        }
        Question::GetImpact { base, depth, .. } => {
            let base = given(base.as_deref());
            let mut change =
                context
                    .project
                    .change_since(context.current, base, &context.control)?;
            change.depth = depth;
            render::impact(codebase, &change, budget)
        }
        Question::GodNodes {
            top_n,
            exclude_hubs_percentile,
        } => render::hubs(
            graph,
            top_n.unwrap_or(HUBS),
            exclude_hubs_percentile,
            budget,
        ),
        Question::GetCommunity { community_id } => render::community(graph, community_id, budget),
        Question::GraphStats {} => return Ok(page(Page::Stats, context)),
        Question::GraphifyProjectResource { resource } => return Ok(page(resource, context)),
        Question::ListPrs(selection) => return pulls::list(&selection, context),
        Question::TriagePrs(selection) => return pulls::triage_reply(&selection, context),
        Question::GetPrImpact { pr_number, repo } => {
            return pulls::impact(pr_number, repo.as_deref(), context);
        }
    };
    Ok(answer.into())
}

const NO_LABEL: &str = "`label` is required: the name of a symbol or a file";

fn page(page: Page, context: &Context<'_>) -> Reply {
    let codebase = context.codebase();
    let graph = codebase.graph();
    // Graphify's own pages may have names and summaries that a model wrote.
    let graphifys = |name| match graph.engine() {
        Engine::Graphify => context.project.page(name),
        Engine::Embedded => None,
    };
    let markdown = match page {
        Page::GodNodes => return render::hubs(graph, HUBS, None, context.budget).into(),
        Page::Stats | Page::Audit => {
            let stats = graph.stats();
            return Reply::with_facts(context.budget.cut(&stats.to_string()), json!(stats));
        }
        Page::Report => {
            graphifys("GRAPH_REPORT.md").unwrap_or_else(|| render::report(codebase, context.budget))
        }
        Page::Wiki => graphifys("wiki/index.md").unwrap_or_else(|| render::wiki(graph)),
        Page::Surprises => render::surprises(graph),
        Page::Questions => render::questions(graph),
    };
    let text = context.budget.cut(markdown.trim_end());
    let facts = json!({ "markdown": text });
    Reply::with_facts(text, facts)
}
