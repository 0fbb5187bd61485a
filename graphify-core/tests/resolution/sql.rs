//! How the tables of `.sql` files refer to each other.

use crate::{edges, index};

#[test]
fn a_foreign_key_links_two_tables() {
    let graph = index(
        r#"
--- db/001.sql
CREATE TABLE hives (id int);
CREATE TABLE IF NOT EXISTS bees (hive int REFERENCES hives (id), mother int REFERENCES bees);
CREATE TABLE jars (hive int);
GRANT REFERENCES ON TABLE bees TO keeper;
--- db/002.sql
ALTER TABLE ONLY public."jars" ADD FOREIGN KEY (hive) REFERENCES public.HIVES (id);
"#,
    );
    assert_eq!(
        edges(&graph, "references"),
        ["bees > hives", "jars > hives"]
    );
}
