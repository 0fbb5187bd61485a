use nebula_client::Error;
use nebula_client::testing::{Answer, ResultBuilder, movies};

use crate::session::{connect, until};

#[tokio::test]
async fn it_commits_or_else_rolls_back() {
    let (server, session) = connect(movies::answer).await;
    let mut transaction = session.transaction().await.unwrap();
    transaction.execute("INSERT (kept)").await.unwrap();
    transaction.commit().await.unwrap();

    let mut transaction = session.transaction().await.unwrap();
    transaction.execute("INSERT (dropped)").await.unwrap();
    drop(transaction);
    session.execute("INSERT (after)").await.unwrap();

    // With no later statement to do it.
    drop(session.read_only_transaction().await.unwrap());
    until(|| server.statements().len() == 9).await;
    let sent = "START TRANSACTION; INSERT (kept); COMMIT; START TRANSACTION; INSERT (dropped); ROLLBACK; INSERT (after); START TRANSACTION READ ONLY; ROLLBACK";
    assert_eq!(server.statements().join("; "), sent);
}

#[tokio::test]
async fn another_caller_waits_outside_it() {
    let (server, session) = connect(movies::answer).await;
    let mut transaction = session.transaction().await.unwrap();
    let inside = async move {
        transaction.execute("INSERT (inside)").await.unwrap();
        transaction.rollback().await
    };
    let (outside, inside) = tokio::join!(session.execute("INSERT (outside)"), inside);
    assert!(outside.is_ok() && inside.is_ok());
    assert_eq!(
        server.statements(),
        [
            "START TRANSACTION",
            "INSERT (inside)",
            "ROLLBACK",
            "INSERT (outside)"
        ]
    );
}

#[tokio::test]
async fn nothing_runs_on_its_own_once_it_has_ended() {
    let (server, session) = connect(|statement| match statement {
        "INSERT (conflict)" => ResultBuilder::failure("40000", "rolled back")
            .encode()
            .into(),
        _ => movies::answer(statement),
    })
    .await;
    for first in ["INSERT (conflict)", "RETURN 1"] {
        let mut transaction = session.transaction().await.unwrap();
        if first == "RETURN 1" {
            server.expire_sessions();
        }
        transaction.execute(first).await.unwrap_err();
        assert!(matches!(
            transaction.execute("INSERT (late)").await,
            Err(Error::TransactionEnded)
        ));
        assert!(matches!(
            transaction.commit().await,
            Err(Error::TransactionEnded)
        ));
    }
    assert!(
        !server
            .statements()
            .iter()
            .any(|sent| sent.contains("late") || sent == "COMMIT")
    );
}

#[tokio::test]
async fn a_rollback_that_fails_ends_the_session() {
    let (server, session) = connect(|statement| match statement {
        "ROLLBACK" => ResultBuilder::failure("NR301", "out of memory")
            .encode()
            .into(),
        _ => movies::answer(statement),
    })
    .await;
    drop(session.transaction().await.unwrap());
    session.execute("INSERT (n)").await.unwrap();
    assert_eq!(server.logins(), 2);
    until(|| server.open_sessions() == 1).await;
}

#[tokio::test]
async fn a_start_that_was_given_up_on_is_rolled_back() {
    let (server, session) = connect(|statement| match statement {
        "START TRANSACTION" => Answer::Held(ResultBuilder::new().encode()),
        _ => movies::answer(statement),
    })
    .await;
    tokio::select! {
        _ = session.transaction() => panic!("it is held"),
        () = until(|| server.statements().len() == 1) => server.release(),
    }
    session.execute("INSERT (n)").await.unwrap();
    assert_eq!(
        server.statements(),
        ["START TRANSACTION", "ROLLBACK", "INSERT (n)"]
    );
}
