//! A transaction that rolls back unless it is committed.

use std::fmt;

use tokio::sync::MutexGuard;

use super::error::Error;
use super::session::{Session, State, TransactionState};
use super::statement::Statement;
use crate::decode::response::Response;
use crate::value::Value;

/// An open transaction. Dropping it rolls it back, before the session runs anything else.
///
/// It holds its session's turn, so the statements of other callers wait until it ends and never become part of it.
/// If the session is lost, so is the transaction, and its later statements fail without being sent.
///
/// ```no_run
/// # async fn example(session: nebula_client::Session) -> Result<(), nebula_client::Error> {
/// let mut transaction = session.transaction().await?;
/// transaction.execute("MATCH (a@Account{id: 1}) SET a.balance = a.balance - 5").await?;
/// transaction.execute("MATCH (a@Account{id: 2}) SET a.balance = a.balance + 5").await?;
/// transaction.commit().await?;
/// # Ok(()) }
/// ```
#[must_use = "a transaction that is dropped rolls back"]
pub struct Transaction<'a> {
    session: &'a Session,
    state: MutexGuard<'a, State>,
}

impl Session {
    /// Runs `START TRANSACTION`.
    pub async fn transaction(&self) -> Result<Transaction<'_>, Error> {
        Transaction::start(self, "START TRANSACTION").await
    }

    /// Runs `START TRANSACTION READ ONLY`.
    pub async fn read_only_transaction(&self) -> Result<Transaction<'_>, Error> {
        Transaction::start(self, "START TRANSACTION READ ONLY").await
    }
}

impl<'a> Transaction<'a> {
    async fn start(session: &'a Session, text: &str) -> Result<Self, Error> {
        let mut statement = Statement::new(text).prepare()?;
        // This type sees to it that the transaction ends.
        statement.may_leave_state = false;
        let deadline = session.deadline(None);
        let state = session.wait_for_turn(deadline).await?;
        if state.transaction == TransactionState::Open {
            return Err(Error::Options(
                "the session already has an open transaction".into(),
            ));
        }
        let mut transaction = Self { session, state };
        session
            .run_in_turn(&mut transaction.state, &statement, deadline)
            .await?;
        Ok(transaction)
    }

    /// Runs one statement.
    pub async fn execute(&mut self, statement: &str) -> Result<Response, Error> {
        self.run(Statement::new(statement)).await
    }

    /// Runs one statement, with a value for each `$name` in it.
    pub async fn execute_with(
        &mut self,
        statement: &str,
        parameters: impl IntoIterator<Item = (impl AsRef<str>, Value)>,
    ) -> Result<Response, Error> {
        self.run(Statement::new(statement).with_all(parameters))
            .await
    }

    /// Runs one statement, with its parameters and its timeout.
    pub async fn run(&mut self, statement: Statement<'_>) -> Result<Response, Error> {
        if self.state.transaction != TransactionState::Open {
            return Err(Error::TransactionEnded);
        }
        let statement = statement.prepare()?;
        let deadline = self.session.deadline(statement.timeout);
        let outcome = self
            .session
            .run_in_turn(&mut self.state, &statement, deadline)
            .await;
        // Class 40 says that the server has rolled it back, so a later statement would run on its own.
        if let Err(Error::Status(status)) = &outcome
            && status.code.starts_with("40")
        {
            self.state.transaction = TransactionState::Abandoned;
        }
        outcome
    }

    /// Runs `COMMIT`. If the error [is in doubt](Error::is_in_doubt), the transaction may have been committed.
    pub async fn commit(mut self) -> Result<(), Error> {
        self.execute("COMMIT").await?;
        Ok(())
    }

    /// Runs `ROLLBACK`, and waits for it, unlike dropping.
    pub async fn rollback(mut self) -> Result<(), Error> {
        match self.execute("ROLLBACK").await {
            Ok(_) | Err(Error::TransactionEnded | Error::NotReplayed) => Ok(()),
            Err(error) => Err(error),
        }
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        if self.state.transaction != TransactionState::None {
            self.state.transaction = TransactionState::Abandoned;
            self.session.roll_back_soon();
        }
    }
}

impl fmt::Debug for Transaction<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Transaction").finish_non_exhaustive()
    }
}
