//! Events and their listeners. The key is the event's class, its name, or the variable that holds a signal.

use crate::graph::EdgeLabel;
use crate::index::conventions::Convention;
use crate::index::conventions::scan::syntax::{
    Call, bases, is_function, is_lambda, items, last_name, methods, name_of, pair,
};
use crate::index::conventions::scan::{Scan, assignment};
use crate::index::conventions::wiring::callables::{callable, method_of};
use crate::index::facts::{Claim, Key, Space, Target, Text};
use crate::index::syntax::Node;

/// Spring, Guava, MediatR, NestJS's CQRS, Laravel and Symfony, where an event is an instance of a class.
pub static EVENT_CLASSES: Convention = Convention {
    families: &["jvm", "csharp", "php", "javascript"],
    on_call: Some(published),
    on_annotation: Some(annotated_listener),
    on_class: Some(listener_class),
    ..Convention::NONE
};

/// Event buses in JavaScript, where an event is a name.
pub static EMITTERS: Convention = Convention {
    families: &["javascript"],
    on_call: Some(emitter),
    on_annotation: Some(decorated_listener),
    ..Convention::NONE
};

/// The signals of Django and of Blinker.
pub static SIGNALS: Convention = Convention {
    families: &["python"],
    packages: &["django", "Django", "blinker", "flask"],
    on_call: Some(signal),
    on_annotation: Some(receiver),
    ..Convention::NONE
};

fn published<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    let event = call.argument(0);
    let is_php = scan.path.ends_with(".php");
    match call.name {
        "dispatch"
            if call.node.kind() == "scoped_call_expression" && call.receiver.text() != "Event" =>
        {
            scan.uses(
                call.site,
                EdgeLabel::EVENT,
                Space::Event,
                scan.type_key(call.receiver),
            );
        }
        "listen" if is_php => listens(scan, event, call.argument(1)),
        "event" | "dispatch" | "broadcast" if !is_php => {}
        "post" | "execute" if !call.receiver_name().to_lowercase().ends_with("bus") => {}
        "publishEvent" | "publish" | "registerEvent" | "post" | "execute" | "Publish"
        | "PublishAsync" | "Send" | "AddDomainEvent" | "event" | "dispatch" | "broadcast"
            if event.exists() =>
        {
            // On the JVM and in MediatR, the listeners of an event's supertypes are told of it too.
            let mut keys = vec![scan.type_key(event)];
            if scan.reader.family() == "jvm" || call.name.starts_with(['P', 'A']) {
                keys.push(Key::Supertypes(scan.value(event)));
            }
            scan.uses(
                call.site,
                EdgeLabel::EVENT,
                Space::Event,
                Key::Several(keys),
            );
        }
        _ => {}
    }
}

fn parameter_type(method: Node<'_>) -> Node<'_> {
    let list = method
        .field("parameters")
        .or(method.child("function_value_parameters"));
    let declared = list.first().field("type").or(list.first().last());
    // TypeScript's comes with its colon.
    if declared.kind() == "type_annotation" {
        declared.first()
    } else {
        declared
    }
}

fn annotated_listener<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>, target: Node<'t>) {
    match call.name {
        "EventListener"
        | "TransactionalEventListener"
        | "ApplicationModuleListener"
        | "Subscribe"
        | "AsEventListener"
            if is_function(target) =>
        {
            let listed = call
                .argument(0)
                .or(call.option("classes"))
                .or(call.option("value"));
            for event in items(listed.or(parameter_type(target))) {
                scan.provides(target, Space::Event, scan.type_key(event));
            }
        }
        "EventsHandler" | "CommandHandler" | "QueryHandler" => {
            for method in
                methods(target).filter(|method| matches!(name_of(*method), "handle" | "execute"))
            {
                for event in call.arguments() {
                    scan.provides(method, Space::Event, scan.type_key(event));
                }
            }
        }
        _ => {}
    }
}

fn listener_class<'t>(scan: &mut Scan<'_, '_, 't>, class: Node<'t>) {
    let is_listener = scan.path.contains("/Listeners/")
        || bases(class).any(|base| {
            let name = base.text().split('<').next().unwrap_or_default();
            matches!(
                name,
                "ApplicationListener" | "INotificationHandler" | "IRequestHandler"
            ) || name.ends_with("EventHandler")
        });
    for method in methods(class).filter(|_| is_listener) {
        if matches!(
            name_of(method),
            "onApplicationEvent" | "handle" | "Handle" | "HandleAsync"
        ) {
            scan.provides(method, Space::Event, scan.type_key(parameter_type(method)));
        }
    }
    // A subscriber of Symfony's lists its listeners by name.
    if let Some(list) = methods(class).find(|method| name_of(*method) == "getSubscribedEvents") {
        let is_listed =
            |method: &Node<'t>| list.text().contains(&format!("'{}'", name_of(*method)));
        for method in methods(class).filter(is_listed) {
            scan.provides(method, Space::Event, scan.type_key(parameter_type(method)));
        }
    }
    if name_of(class).ends_with("EventServiceProvider") {
        let tables = class
            .descendants()
            .filter_map(assignment)
            .filter(|(name, _)| name.text() == "$listen");
        for (event, listeners) in tables
            .flat_map(|(_, table)| table.children())
            .filter_map(pair)
        {
            for listener in items(listeners) {
                listens(scan, event, listener);
            }
        }
    }
}

/// Laravel is told that `listener` handles `event`. The values of a property have not been read yet.
fn listens<'t>(scan: &mut Scan<'_, '_, 't>, event: Node<'t>, listener: Node<'t>) {
    if is_lambda(listener) || !listener.exists() {
        return;
    }
    scan.read_late(event);
    scan.read_late(listener);
    let handler = callable(scan, listener).unwrap_or_else(|| method_of(scan, listener, "handle"));
    let key = scan.type_key(event);
    scan.claims
        .provides(listener.line(), handler, Space::Event, key);
}

/// The bus that a call is on. Streams, sockets and elements have the same methods, and events of their own.
fn bus(call: Call<'_>) -> Option<String> {
    let name = call
        .receiver_name()
        .trim_start_matches(['$', '_'])
        .to_lowercase();
    match name.as_str() {
        "ipcmain" | "ipcrenderer" | "webcontents" => Some("ipc".into()),
        "eventemitter" => Some(String::new()),
        "root" if call.name.starts_with('$') => Some(name),
        _ => ["bus", "emitter", "events", "mitt", "hub", "pubsub"]
            .iter()
            .any(|end| name.ends_with(end))
            .then_some(name),
    }
}

/// Names from a constant are the project's own, and need no bus to tell them apart.
fn event_key(bus: &str, name: Text) -> Text {
    if name.literals().next().is_none() || bus.is_empty() {
        return name;
    }
    Text::from(format!("{bus}:")).then(name)
}

fn emitter<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    let listens = match call.name.trim_start_matches('$') {
        "on" | "once" | "subscribe" | "handle" | "addListener" => true,
        "emit" | "emitAsync" | "publish" | "invoke" | "send" => false,
        _ => return,
    };
    let Some(bus) = bus(call) else { return };
    let name = scan.text(call.argument(0));
    let title = format!(
        "listener of {}",
        name.literal().unwrap_or(last_name(call.argument(0)))
    );
    let key = event_key(&bus, name);
    if !listens {
        return scan.uses(call.site, EdgeLabel::EVENT, Space::Event, key);
    }
    for handler in scan.handlers(call.argument(1), &title) {
        scan.claims
            .provides(call.line(), handler, Space::Event, key.clone());
    }
}

fn decorated_listener<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>, method: Node<'t>) {
    if matches!(call.name, "OnEvent" | "EventPattern" | "MessagePattern") {
        for name in items(
            call.argument(0)
                .field("name")
                .or(call.option("name"))
                .or(call.argument(0)),
        ) {
            scan.provides(method, Space::Event, scan.text(name));
        }
    }
}

fn signal<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    match call.name {
        "send" | "send_robust" | "asend" if call.receiver.exists() => {
            let key = Key::Definition(Target::Value(scan.value(call.receiver)));
            scan.uses(call.site, EdgeLabel::EVENT, Space::Event, key);
        }
        "connect" if call.argument(0).exists() && call.receiver.exists() => {
            let handler = Target::Callable(scan.value(call.argument(0)));
            connects(scan, call, call.receiver, handler);
        }
        _ => {}
    }
}

fn receiver<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>, function: Node<'t>) {
    let signals = match call.name {
        "receiver" => items(call.argument(0)),
        "connect" | "connect_via" => vec![call.receiver],
        _ => return,
    };
    for signal in signals {
        connects(scan, call, signal, scan.definition(function));
    }
}

fn connects<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>, signal: Node<'t>, handler: Target) {
    if scan.is_test {
        return;
    }
    let key = Key::Definition(Target::Value(scan.value(signal)));
    scan.claims
        .provides(call.line(), handler.clone(), Space::Event, key);
    // Django itself sends the signals of a model, for whatever code saves one.
    let claim = Claim::Links {
        from: Target::Callable(scan.value(call.option("sender"))),
        to: handler,
        label: EdgeLabel::EVENT,
    };
    scan.claims.add(call.line(), claim);
}
