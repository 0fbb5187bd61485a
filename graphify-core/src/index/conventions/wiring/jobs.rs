//! Work that is put on a queue, and the function that takes it off.

use crate::graph::EdgeLabel;
use crate::index::conventions::Convention;
use crate::index::conventions::scan::syntax::{
    Call, annotation, class_around, last_name, methods, name_of,
};
use crate::index::conventions::scan::{Bound, Scan};
use crate::index::facts::{Claim, Key, Piece, Space, Target, Text};
use crate::index::syntax::Node;

/// Celery, and the queues that are written like it: Dramatiq and RQ.
pub static CELERY: Convention = Convention {
    families: &["python"],
    packages: &["celery", "dramatiq", "rq", "django_rq"],
    on_call: Some(python_call),
    on_annotation: Some(python_task),
    ..Convention::NONE
};

/// Active Job, Sidekiq, Action Mailer and Laravel, where a job is a class.
pub static JOB_CLASSES: Convention = Convention {
    families: &["ruby", "php"],
    on_call: Some(job_class),
    ..Convention::NONE
};

pub static BULL: Convention = Convention {
    families: &["javascript"],
    packages: &["bull", "bullmq", "@nestjs/bull", "@nestjs/bullmq"],
    on_call: Some(bull_call),
    on_annotation: Some(bull_processor),
    ..Convention::NONE
};

fn python_task<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>, function: Node<'t>) {
    if !matches!(call.name, "task" | "shared_task" | "actor" | "job") {
        return;
    }
    scan.provides(
        function,
        Space::Job,
        Key::Definition(scan.definition(function)),
    );
    if call.option("name").exists() {
        scan.provides(function, Space::Job, scan.text(call.option("name")));
    }
}

fn python_call<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    match call.name {
        "delay" | "delay_on_commit" | "apply_async" | "apply" | "s" | "si" | "signature"
            if call.receiver.exists() =>
        {
            scan.links(
                call.site,
                EdgeLabel::JOB,
                Target::Callable(scan.value(call.receiver)),
            );
        }
        // Signals and sockets are sent too.
        "send" | "send_with_options" => {
            let task = Key::Definition(Target::Callable(scan.value(call.receiver)));
            scan.uses(call.site, EdgeLabel::JOB, Space::Job, task);
        }
        "enqueue" | "enqueue_in" | "enqueue_at" => {
            let function = call.argument(usize::from(call.name != "enqueue"));
            scan.links(
                call.site,
                EdgeLabel::JOB,
                Target::Callable(scan.value(function)),
            );
        }
        "send_task" => scan.uses(
            call.site,
            EdgeLabel::JOB,
            Space::Job,
            scan.text(call.argument(0)),
        ),
        _ => {}
    }
}

fn job_class<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    let start = call.chain().last().unwrap_or(call);
    let (job, method) = match call.name {
        "perform_later" | "perform_now" | "perform_async" | "perform_in" | "perform_at"
        | "perform_bulk" => (start.receiver, "perform"),
        "deliver_later" | "deliver_now" => (start.receiver, last_name(call.receiver)),
        "dispatch"
        | "dispatchSync"
        | "dispatchNow"
        | "dispatchIf"
        | "dispatchAfterResponse"
        | "dispatch_sync"
        | "job"
        | "push" => match made_job(scan, call.argument(0)) {
            Some(made)
                if call.node.kind() != "scoped_call_expression"
                    || matches!(call.receiver.text(), "Bus" | "Queue") =>
            {
                (made.node, "handle")
            }
            _ if call.node.kind() == "scoped_call_expression" => (call.receiver, "handle"),
            _ => return,
        },
        _ => return,
    };
    let target = scan.method(scan.value(job), method);
    scan.links(call.site, EdgeLabel::JOB, target);
}

/// The `new Job()` behind an argument such as `$job->delay(5)`.
fn made_job<'t>(scan: &Scan<'_, '_, 't>, argument: Node<'t>) -> Option<Call<'t>> {
    let start = Call::of(argument).and_then(|call| call.chain().last());
    let receiver = start.map_or(argument, |start| start.receiver.or(start.node));
    let made = Call::of(scan.follow(receiver))?;
    (made.node.kind() == "object_creation_expression").then_some(made)
}

/// Stands for the name of a job that is only known when the program runs.
const ANY_JOB: &str = "*";

/// `queue` or `queue/job`.
fn bull_key(queue: Text, job: Text) -> Text {
    if job.0.is_empty() {
        queue
    } else {
        queue.then("/").then(job)
    }
}

fn bull_processor<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>, target: Node<'t>) {
    let queue_of = |processor: Call<'t>| processor.option("name").or(processor.argument(0));
    match call.name {
        "Processor" => {
            for method in methods(target).filter(|method| name_of(*method) == "process") {
                scan.provides(method, Space::Job, scan.text(queue_of(call)));
            }
        }
        "Process" if let Some(processor) = annotation(class_around(target), &["Processor"]) => {
            let key = bull_key(scan.text(queue_of(processor)), scan.text(queue_of(call)));
            scan.provides(target, Space::Job, key);
            let any = bull_key(scan.text(queue_of(processor)), ANY_JOB.into());
            scan.provides(target, Space::Job, any);
        }
        _ => {}
    }
}

/// The name of the queue that `queue` holds, or else its variable.
fn queue_key<'t>(scan: &Scan<'_, '_, 't>, queue: Node<'t>) -> Key {
    if let Some(made) =
        Call::of(scan.follow(queue)).filter(|made| matches!(made.name, "Queue" | "Bull"))
    {
        return scan.text(made.argument(0)).into();
    }
    let injected = match scan.bound(scan.follow(queue)) {
        Some(Bound::Parameter { declaration, .. }) => Some(declaration),
        _ => None,
    };
    match injected.and_then(|parameter| annotation(parameter, &["InjectQueue"])) {
        Some(decorator) => scan.text(decorator.argument(0)).into(),
        None => Key::Definition(Target::Value(scan.value(queue))),
    }
}

fn bull_call<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    let is_on_queue = || call.receiver_name().to_lowercase().contains("queue");
    let (key, handler) = match call.name {
        "Queue" | "Bull" if call.node.kind() == "new_expression" => {
            let claim = Claim::Means {
                space: Space::Job,
                key: Key::Definition(scan.definition(call.node)),
                other: scan.text(call.argument(0)).into(),
            };
            return scan.claims.add(call.line(), claim);
        }
        "add" | "addBulk" if is_on_queue() => {
            let queue = queue_key(scan, call.receiver);
            if let Key::Text(name) = &queue {
                let mut job = scan.text(call.argument(0));
                let is_known = matches!(job.0[..], [Piece::Literal(_)])
                    || last_name(call.argument(0)).starts_with(char::is_uppercase);
                if !is_known {
                    job = ANY_JOB.into();
                }
                scan.uses(
                    call.site,
                    EdgeLabel::JOB,
                    Space::Job,
                    bull_key(name.clone(), job),
                );
            }
            return scan.uses(call.site, EdgeLabel::JOB, Space::Job, queue);
        }
        "Worker" if call.argument(1).exists() => {
            (scan.text(call.argument(0)).into(), call.argument(1))
        }
        "process" if is_on_queue() => (queue_key(scan, call.receiver), call.last_argument()),
        _ => return,
    };
    for handler in scan.handlers(handler, "worker") {
        scan.claims
            .provides(call.line(), handler, Space::Job, key.clone());
    }
}
