//! Any bytes give values or an error, quickly and within the budget.

use bytes::Bytes;
use fastrand::Rng;
use nebula_client::render::{Format, Printer};
use nebula_client::testing::{ResultBuilder, movies};
use nebula_client::{DecodeErrorKind, PathElement, Response, Value};

use crate::{agreement, generate, table, vectors};

const BUDGET: usize = 1 << 20;

fn mutate(bytes: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..random.usize(1..4) {
        let (at, other) = (random.usize(..bytes.len()), random.usize(..bytes.len()));
        match random.u8(..12) {
            0 => bytes.truncate(at + 1),
            1 => bytes
                .iter_mut()
                .skip(at)
                .take(4)
                .for_each(|byte| *byte = 0xFF),
            2 | 3 => bytes[at] = bytes[other],
            4..=6 => bytes[at] ^= 1 << random.u8(..8),
            7 | 8 => bytes[at] = random.u8(..0x28),
            _ => bytes[at] = random.u8(..),
        }
    }
    bytes
}

/// Reads in every way. Says whether each succeeded, if there was a table.
fn exercise(bytes: Vec<u8>) -> Option<bool> {
    let response = Response::decode(bytes).ok()?;
    response.summary.plan_table().map(|plan| plan.to_string());
    let mut table = response.table?;
    table.set_output_budget(BUDGET);
    let used = allocation_counter::measure(|| drop(table.rows()));
    assert!(used.bytes_max <= BUDGET as u64, "rows took {used:?}");
    let used = allocation_counter::measure(|| drop(table.to_arrow()));
    assert!(used.bytes_max <= BUDGET as u64, "Arrow took {used:?}");
    Some(agreement::check(&table).is_ok())
}

#[test]
fn mutated_responses_give_values_or_name_the_column() {
    let mut originals: Vec<_> = vectors()
        .into_iter()
        .map(|(_, bytes)| bytes)
        .filter(|bytes| bytes.len() < 5000)
        .collect();
    originals.extend((0..150).map(|seed| generate::result(seed).0.encode().to_vec()));
    let rounds = std::env::var("NEBULA_MUTATIONS").map_or(10_000, |rounds| rounds.parse().unwrap());
    let (mut readable, mut refused) = (0, 0);
    for seed in 0..rounds {
        let mut random = Rng::with_seed(seed);
        let bytes = mutate(&originals[random.usize(..originals.len())], &mut random);
        match std::panic::catch_unwind(|| exercise(bytes)).unwrap_or_else(|_| panic!("seed {seed}"))
        {
            Some(true) => readable += 1,
            Some(false) => refused += 1,
            None => {}
        }
    }
    // Most mutations must get past protobuf, or this would test only prost.
    assert!(
        readable > rounds / 10 && refused > rounds / 20,
        "{readable} readable, {refused} refused"
    );
}

fn replace(bytes: Bytes, old: &[u8], new: &[u8]) -> Response {
    let mut bytes = bytes.to_vec();
    let at = bytes
        .windows(old.len())
        .rposition(|window| window == old)
        .unwrap();
    bytes[at..][..new.len()].copy_from_slice(new);
    Response::decode(bytes).unwrap()
}

#[test]
fn a_small_message_cannot_ask_for_a_huge_result() {
    let rows = 1 << 24;
    let table = table(&ResultBuilder::new().batch_size(rows).const_column(
        "big",
        "x".repeat(60_000),
        rows,
    ));
    for error in [table.rows().unwrap_err(), table.to_arrow().unwrap_err()] {
        assert!(
            matches!(error.kind(), DecodeErrorKind::OverBudget(_)) && error.column() == Some("big"),
            "{error}"
        );
    }
    assert_eq!(table.first_rows(2).unwrap().len(), 2);

    let mut response = crate::vector(45);
    response.table.insert(table).set_output_budget(BUDGET);
    for format in [
        Format::Table,
        Format::Vertical,
        Format::Json,
        Format::JsonLines,
        Format::Csv,
    ] {
        let error = Printer::new(format)
            .print(&response, &mut std::io::sink())
            .unwrap_err();
        assert!(error.to_string().contains("output budget"), "{error}");
    }
}

#[test]
fn working_memory_counts_towards_the_budget() {
    let edge = Value::from(movies::edges()[0].clone());
    for value in [
        true.into(),
        "some text beyond the slot".into(),
        vec![1; 9].into(),
        vec![edge.clone()].into(),
        edge,
    ] {
        for rows in (0..16).map(|power| 3 << power) {
            let result =
                ResultBuilder::new()
                    .batch_size(rows)
                    .const_column("c", value.clone(), rows);
            assert!(exercise(result.encode().into()).is_some());
        }
    }
}

#[test]
fn a_path_that_loops_stops_at_the_budget() {
    let node = PathElement::Node(movies::nodes()[0].clone());
    let bytes = ResultBuilder::new()
        .column("p", [Value::Path([node].into())])
        .encode();
    let mut looped = bytes.to_vec();
    let link = looped
        .windows(8)
        .rposition(|window| window == (1u64 << 63).to_le_bytes())
        .unwrap();
    looped[link + 7] = 0;
    let slot = [[0x22, 16, 1].as_slice(), &[0; 15]].concat();
    let mut table = replace(looped.into(), &slot, &[0x22, 16, 0xFF, 0xFF, 0xFF, 0xFF])
        .table
        .unwrap();
    table.set_output_budget(BUDGET);
    assert_eq!(
        table.rows().unwrap_err().kind(),
        &DecodeErrorKind::OverBudget(BUDGET)
    );
    assert_eq!(
        table.to_arrow().unwrap_err().kind(),
        &DecodeErrorKind::OverBudget(BUDGET)
    );
}

#[test]
fn deep_nesting_is_refused() {
    let nested = |depth| (0..depth).fold(Value::from(1), |inner, _| vec![inner].into());
    let decode = |result: ResultBuilder| {
        Response::decode(result.encode()).and_then(|response| response.rows())
    };
    assert_eq!(
        decode(ResultBuilder::new().column("x", [nested(32)]))
            .unwrap()
            .into_values(),
        [nested(32)]
    );
    let in_type = decode(ResultBuilder::new().column("x", [nested(33)])).unwrap_err();
    assert_eq!(
        in_type.to_string(),
        "column \"x\": malformed result: a type nests more than 32 levels deep"
    );
    let in_value = decode(ResultBuilder::new().column("x", [nested(33), 1.into()])).unwrap_err();
    assert_eq!(
        in_value.to_string(),
        "column \"x\": malformed result: a value nests more than 32 levels deep"
    );
}

#[test]
fn arrow_does_not_drop_one_of_two_fields_of_a_name() {
    let record = nebula_client::Record::from_iter([("twin", 1), ("twin", 2)]);
    let table = table(&ResultBuilder::new().const_column("r", record.clone(), 1));
    assert_eq!(table.rows().unwrap().into_values(), [record.into()]);
    assert_eq!(table.to_arrow().unwrap_err().column(), Some("r"));
}

#[test]
fn a_string_that_is_not_utf8_keeps_its_bytes() {
    let bytes = ResultBuilder::new()
        .column("s", ["sound, and long enough", "spoiled, and long enough"])
        .encode();
    let rows = replace(bytes, b"spoiled", b"sp\xFF").rows().unwrap();
    assert_eq!(
        rows.into_values(),
        [
            "sound, and long enough".into(),
            Value::Bytes(b"sp\xFFiled, and long enough"[..].into())
        ]
    );
}
