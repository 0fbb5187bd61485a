use nebula_client::{Response, Value};

use crate::{agreement, generate, table, vectors};

#[test]
fn values_come_back_as_they_were_encoded() {
    for seed in 0..2000 {
        let (result, columns) = generate::result(seed);
        let table = table(&result);
        let rows = table
            .rows()
            .unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        for (position, expected) in columns.iter().enumerate() {
            let actual: Vec<&Value> = rows.iter().map(|row| row.get(position)).collect();
            assert_eq!(actual, expected.iter().collect::<Vec<_>>(), "seed {seed}");
        }
        agreement::check(&table).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
    }
}

#[test]
fn every_way_to_read_a_vector_agrees() {
    for (name, bytes) in vectors() {
        let table = Response::decode(bytes).unwrap().table.unwrap_or_default();
        agreement::check(&table).unwrap_or_else(|error| panic!("{name}: {error}"));
    }
}
