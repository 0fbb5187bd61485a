use arrow_array::cast::AsArray;
use arrow_array::types::TimestampMicrosecondType;
use serde_json::json;

use crate::vector;

#[test]
fn a_zoned_datetime_is_the_instant_in_the_sessions_zone() {
    let batches = vector(11).table.unwrap().to_arrow().unwrap();
    let instants = batches[0]
        .column(1)
        .as_primitive::<TimestampMicrosecondType>();
    assert_eq!(json!(instants.timezone()), "-03:30");
    // Arrow's own calendar reads the stored UTC value back.
    assert_eq!(
        instants.value_as_datetime(0).unwrap().to_string(),
        "2015-07-20 23:12:23.123"
    );
}
