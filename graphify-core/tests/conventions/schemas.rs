use crate::check;

#[test]
fn views_and_routines_are_linked_to_their_tables_and_callers() {
    check(
        r#"
--- db/001.sql
CREATE TABLE hives (id int);
CREATE TABLE audit (id int);
CREATE FUNCTION weigh() RETURNS int AS $$ SELECT 1; $$ LANGUAGE sql;
--- db/002.sql
CREATE MATERIALIZED VIEW heavy AS
  SELECT weigh(), count(*) FROM hives; ==> heavy > weigh; heavy reads> hives
INSERT INTO audit VALUES (1); ==> 002.sql writes> audit
CREATE OR REPLACE FUNCTION weigh() RETURNS trigger AS $body$
BEGIN
  IF true THEN RETURN 1; END IF;
  INSERT INTO audit(id) VALUES (1); ==> weigh writes> audit
END;
$body$ LANGUAGE plpgsql;
CREATE TRIGGER on_hive AFTER UPDATE OF id ON hives ==> on_hive reads> hives
  FOR EACH ROW EXECUTE FUNCTION weigh(); ==> on_hive > weigh
DELIMITER $$
CREATE DEFINER=`root`@`%` PROCEDURE `purge`()
BEGIN
  SELECT CASE WHEN 1 THEN 2 END;
  DELETE FROM hives; ==> purge writes> hives
END$$
DELIMITER ;
CREATE PROC dbo.report AS
  SET NOCOUNT ON;
  SELECT * FROM heavy; ==> report reads> heavy
GO
DELETE FROM hives; ==> 002.sql writes> hives
CREATE TRIGGER weigh BEFORE INSERT ON audit ==> weigh reads> audit
  FOR EACH ROW EXECUTE FUNCTION weigh(); ==> weigh > weigh
CREATE VIEW dumped AS SELECT 1 FROM ((audit a JOIN hives ON (true))); ==> reads> audit; reads> hives
CREATE OR REPLACE PACKAGE bees AS FUNCTION total RETURN INT; END bees;
CREATE OR REPLACE PACKAGE BODY bees AS
  FUNCTION total RETURN INT IS BEGIN SELECT 1 INTO n FROM hives; END; ==> total reads> hives
  PROCEDURE feed IS BEGIN n := bees.total(); END; ==> feed > total
END bees;
--- app.py
def run(db):
    db.execute("SELECT * FROM heavy") ==> run reads> heavy
    db.execute("CALL purge()") ==> run > purge
    print("call purge later")
"#,
    );
}
