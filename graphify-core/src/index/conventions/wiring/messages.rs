//! Messages that Spring sends through a broker, and their listeners. The key is the name of the queue or the topic.

use crate::graph::EdgeLabel;
use crate::index::conventions::Convention;
use crate::index::conventions::scan::syntax::{
    Call, annotation, is_class, is_function, items, methods, name_of,
};
use crate::index::conventions::scan::{Scan, returned};
use crate::index::facts::{Claim, Key, Space, Text};
use crate::index::syntax::Node;

/// RabbitMQ, Kafka, JMS and RocketMQ.
pub static BROKERS: Convention = Convention {
    families: &["jvm"],
    packages: &["org.springframework"],
    on_call: Some(call),
    on_annotation: Some(listener),
    ..Convention::NONE
};

fn key(name: Text) -> Key {
    Text::from("message:").then(name).into()
}

fn listener<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>, target: Node<'t>) {
    let option = match call.name {
        "RabbitListener" => "queues",
        "KafkaListener" => "topics",
        "JmsListener" => "destination",
        "RocketMQMessageListener" => "topic",
        _ => return,
    };
    let is_handler = |method: &Node<'t>| {
        name_of(*method) == "onMessage"
            || annotation(*method, &["RabbitHandler", "KafkaHandler"]).is_some()
    };
    let handlers: Vec<_> = if is_class(target) {
        methods(target).filter(is_handler).collect()
    } else {
        vec![target]
    };
    for name in items(call.option(option)) {
        for &handler in &handlers {
            scan.provides(handler, Space::Event, key(scan.text(name)));
        }
    }
}

fn call<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    if call.name == "with" {
        return binding(scan, call);
    }
    if !call.name.contains("end") || !call.argument(1).exists() {
        return;
    }
    let template = call.receiver_name().to_lowercase();
    let is_of = |brokers: &[&str]| brokers.iter().any(|broker| template.contains(broker));
    let position = match call.name {
        // The routing key follows the exchange, if there is one.
        "send" | "convertAndSend" if is_of(&["rabbit", "amqp"]) => {
            usize::from(call.argument(2).exists())
        }
        "send" | "convertAndSend" | "syncSend" | "asyncSend"
            if is_of(&["kafka", "jms", "rocketmq"]) =>
        {
            0
        }
        _ => return,
    };
    let name = scan.text(call.argument(position));
    scan.uses(call.site, EdgeLabel::MESSAGE, Space::Event, key(name));
}

/// After `bind(queue()).to(exchange).with(key)`, the routing key stands for the queue.
fn binding<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    let Some(bind) = call.chain().take(4).find(|step| step.name == "bind") else {
        return;
    };
    // The queue is a bean, which is called or is injected by its method's name.
    let given = bind.argument(0);
    let bean = Call::of(given).map_or(given.text(), |made| made.name);
    let mut functions = scan.root.descendants().filter(|node| is_function(*node));
    let made = functions.find(|function| name_of(*function) == bean);
    let made = made.and_then(|function| Call::of(returned(function)));
    if let Some(start) = made.and_then(|made| made.chain().last()) {
        let claim = Claim::Means {
            space: Space::Event,
            key: key(scan.text(call.argument(0))),
            other: key(scan.text(start.argument(0))),
        };
        scan.claims.add(call.line(), claim);
    }
}
