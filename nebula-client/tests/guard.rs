//! Which statements count as reads.

use nebula_client::gql::{Effect, classify};

#[test]
fn reads_are_recognized() {
    for read in [
        "MATCH (n) RETURN n LIMIT 5;",
        "use movie match (n:Create)-[e@Drop]->(m {delete: 1}) return n.set, e.`insert`, m.call",
        "RETURN 'DELETE n', \"it\\\"s; DROP GRAPH g\", 'it''s SET'",
        "// DELETE it\nRETURN 1 /* INSERT (n) */ -- then drop it, don't keep it",
        "USE #tmp { MATCH (n) RETURN n }",
        "USE /default_schema/`my graph` OPTIONAL MATCH (n) RETURN n",
        "SHOW GRAPHS",
        "MATCH (a)-[:KNOWS SAMPLE RIGHT RANDOM 60%]->(b) RETURN b",
        "MATCH (a)<-[e:KNOWS WHERE e.x > 1 SAMPLE RIGHT FIRST_FETCH 4]-(b) RETURN b",
        "MATCH (a)-[e SAMPLE RIGHT UNIQUE_NEIGHBOR 33.3%]->(b) RETURN b",
        "EXPLAIN FORMAT=\"verbose\" MATCH (n) RETURN n",
        "PROFILE FORMAT = 'verbose' PARAMETERS $a = 1 RETURN $a",
        "start transaction read only;",
        "CALL show_partitions() RETURN partition_id",
        "CALL show_graph_types() RETURN *",
        "CALL describe_graph('g') RETURN *",
        "CALL describe_graph_type('t') RETURN *",
        "CALL describe_node_type('t', 'n') RETURN *",
        "SHOW CREATE GRAPH TYPE t",
        "DESC GRAPH TYPE t",
        "PROFILE VERBOSE MATCH (a) RETURN a NEXT FILTER a.x > 1.5e3d RETURN a ORDER BY a.x DESC",
        "/*+ SET_VAR(query_concurrency = 1) */ PARAMETERS $a = [1, 2], $d = DATE '2024-01-01' USE g MATCH (n) RETURN n",
        "$i = 1 RETURN $i, SET{1, 2}, CAST([] AS SET<INT>), 0xFF",
        "CALL show_graphs() RETURN *",
        "MATCH (a) CALL { MATCH (a)-[]->(b) RETURN b } RETURN b",
        "MATCH (start)-[update]->(next) WHERE next IS NOT NULL RETURN start, next AS n",
        "MATCH (c:Call) RETURN c",
        "MATCH (a)-[e:CALL]->(b)-[f@Call]->()-[:CALL|Import|USE]->() RETURN b",
        "MATCH (c:Call {id: 1})-[:Call WHERE true]->(call {call: 1}) RETURN call.id, call",
        "MATCH (commit:Commit) RETURN commit.id",
        "MATCH (commit@Commit)-[]->(next {a: 1}) RETURN commit AS update ORDER BY update DESC",
        "--find all\nMATCH (n) RETURN n",
        "-- 1) don't drop anything\nUSE g\n--find the nodes\nMATCH (n) --every single one\nRETURN n",
        "RETURN 1 AS a NEXT { RETURN a } UNION ALL USE g MATCH (n) RETURN n.a AS a",
        "VALUE a INT = 1 TABLE t TYPED TABLE {b STRING} = ('x') FOR r IN t WITH ORDINALITY i RETURN r",
        "PARAMETERS $a = x, $b = SET{1}, $c = date('x', 'y') (RETURN $a)",
        "MATCH DIFFERENT EDGES p = ANY SHORTEST TRAIL (a IS A)-[]->{1,3}(b) WHERE a IS NOT SOURCE OF e \
         AND NOT EXISTS { (a)-[]->(b) } RETURN DISTINCT CASE WHEN a.x THEN y ELSE z END AS c, \
         CAST(s AS LOCAL DATETIME), trim(BOTH 'a' FROM s) GROUP BY c ORDER BY c DESC NULLS LAST APPROX LIMIT 1",
        "USE /s/g SHOW NODE INDEXES",
        "DESC NODE TYPE `Actor` OF movie_type",
        "(RETURN 1 AS a) UNION (RETURN 2 AS a)",
        "\u{FEFF}MATCH (人)\r\nRETURN 人",
    ] {
        assert_eq!(classify(read, &[]), Effect::Read, "{read}");
    }
    for setting in [
        "SESSION SET GRAPH g",
        "session reset all parameters;",
        "SESSION SET VALUE $a = 'DROP'",
        "SESSION SET TIME ZONE 'UTC'",
    ] {
        assert_eq!(classify(setting, &[]), Effect::Setting, "{setting}");
    }
}

#[test]
fn everything_else_may_write() {
    for write in [
        "INSERT (@T{id: 1})",
        "USE g MATCH (n) detach delete n",
        "MATCH (n) SET n.a = 1",
        "FOR i IN [1] INSERT OR UPDATE (@T{id: i})",
        "RETURN 1 AS a NEXT INSERT (@T{id: a})",
        "RETURN 1 AS a NEXT FROBNICATE a",
        "RETURN 1; DROP GRAPH g",
        "RETURN 1; BALANCE DATA",
        "USE g COMPACT",
        "USE g { STOP JOB 1 }",
        "PARAMETERS $a = 1 CHANGE PASSWORD",
        "RETURN 1 AS a NEXT { STOP JOB 1 }",
        "RETURN 1 AS a NEXT (COMPACT)",
        "VALUE a = 1 CHANGE PASSWORD",
        "VALUE a = 1 { COMPACT }",
        "VALUE a = 1 --1 CHANGE PASSWORD",
        "TABLE t {a} = (1) STOP JOB 1",
        "PARAMETERS $a = x STOP JOB 1",
        "PARAMETERS $a = 1 (COMPACT)",
        "PARAMETERS $a = x { COMPACT }",
        "RETURN 1 UNION STOP JOB 1",
        "RETURN 1 EXCEPT DISTINCT COMPACT",
        "RETURN 1 OTHERWISE { COMPACT }",
        "MATCH (n) STOP JOB 1",
        "MATCH (n) ORDER BY n.a DESC STOP JOB 1",
        "LET a = n.limit COMPACT",
        "RETURN EXISTS { STOP JOB 1 }",
        "SESSION SET VALUE $a = 1 STOP JOB 1",
        "RETURN {a: CALL kill_session(1)}",
        "MATCH (c:Call { STOP JOB 1 }) RETURN c",
        "CALL ./kill_session(1) FINISH",
        "CALL .kill_session(1) FINISH",
        "RETURN n.as COMMIT",
        "--find all\nMATCH (n) DELETE n",
        "MATCH (n) WHERE n.a = 1 --x DELETE n",
        "PROFILE MATCH (n) DELETE n",
        "CALL kill_session(1) FINISH",
        "CALL evil.show_graphs() RETURN *",
        "CALL show_graphs.evil() RETURN *",
        "MATCH (n) OPTIONAL CALL `kill_session`(1) RETURN n",
        "CALL { LOAD x } RETURN 1",
        "SESSION CLOSE",
        "RETURN 1 SESSION CLOSE",
        "SESSION SET GRAPH g; DROP GRAPH g",
        "SESSION SET VALUE $a = VALUE { CALL kill_session(1) RETURN 1 }",
        "START TRANSACTION",
        "START TRANSACTION READ ONLY, READ WRITE",
        "START TRANSACTION READ ONLY; COMPACT",
        "EXPLAIN FORMAT='verbose' STOP JOB 1",
        "PROFILE FORMAT='verbose' MATCH (n) DELETE n",
        "MATCH (n) SAMPLE RIGHT RANDOM COMPACT",
        "RETURN random STOP JOB 1",
        "RETURN 'never ends",
        "MATCH (n)/**/DELETE/**/n",
        "MATCH (n) WHERE n.a = 1. DELETE n",
        "MATCH (n) WHERE n.a = 1DELETE n",
        "MATCH (n) WHERE n.a = '\\\\' DELETE n // '",
        // Each of these hides a write under one reading of the syntax.
        "MATCH (a)--(b) DELETE a",
        "MATCH (n) WHERE n.a = 1 -- 1 DELETE n",
        "MATCH (n) WHERE n.a = @'\\' DELETE n // '",
        "MATCH (`n\\`) DELETE n // `)",
        "MATCH (n) // \r DELETE n",
        "MATCH (n) // \r ' \n DELETE n // '",
        "MATCH (n) /* /* */ ' */ DELETE n // '",
        "MATCH (n) # '\n DELETE n // '",
    ] {
        assert!(
            matches!(classify(write, &[]), Effect::MayWrite { .. }),
            "{write}"
        );
    }
}

#[test]
fn callers_can_list_more_procedures() {
    let call = "CALL algo.page_rank('g') RETURN *";
    let reason = "it calls `algo.page_rank`, which is not listed as read-only".into();
    assert_eq!(classify(call, &[]), Effect::MayWrite { reason });
    assert_eq!(classify(call, &["algo.page_rank".into()]), Effect::Read);
}
