use nebula_client::Value;

use crate::{generate, table};

#[test]
fn values_come_back_as_they_were_encoded() {
    for seed in 0..3000 {
        let (result, columns) = generate::result(seed);
        let table = table(&result);
        let rows = table.rows().unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        for (position, expected) in columns.iter().enumerate() {
            let actual: Vec<&Value> = rows.iter().map(|row| row.get(position)).collect();
            assert_eq!(actual, expected.iter().collect::<Vec<_>>(), "seed {seed}");
        }
        let in_batches: Vec<_> = table.row_batches().flat_map(|rows| rows.unwrap().into_values()).collect();
        assert_eq!(
            table.first_rows(3).unwrap().into_values(),
            in_batches[..rows.len().min(3) * columns.len()]
        );
        assert_eq!(in_batches, rows.into_values());
    }
}
