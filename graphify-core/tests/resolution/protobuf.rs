use crate::{check, edges};

#[test]
fn types_resolve_by_package_and_nesting() {
    let graph = check(
        r#"
--- proto/units/units.proto
syntax = "proto3";
package farm.units;
message Weight { int32 grams = 1; }
--- proto/apiary.proto
syntax = "proto3";
package farm.apiary;
import "units/units.proto";
message Hive {
  enum State { IDLE = 0; }
  State state = 1;
  map<string, units.Weight> frames = 2;
}
service Scales { rpc Weigh(Hive) returns (stream .farm.units.Weight); }
"#,
    );
    assert_eq!(
        edges(&graph, "references"),
        [
            "Hive > Hive.State",
            "Hive > Weight",
            "Scales.Weigh > Hive",
            "Scales.Weigh > Weight"
        ]
    );
    assert_eq!(
        edges(&graph, "imports_from"),
        ["apiary.proto > units.proto"]
    );
}
