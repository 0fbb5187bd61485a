//! A statement with its parameters and its timeout.

use std::borrow::Cow;
use std::time::Duration;

use crate::gql::session::may_leave_state;
use crate::gql::{self, Effect, LiteralError};
use crate::value::Value;

/// GQL text, with a value for each `$name` in it and a timeout of its own. [`Session::run`](crate::Session::run) runs it.
///
/// The protocol has no field for parameters, so the client writes them into the text, escaped.
///
/// ```
/// use std::time::Duration;
/// use nebula_client::Statement;
///
/// let statement = Statement::new("MATCH (a:Person WHERE a.name = $name) RETURN a")
///     .with("name", "Ada")
///     .within(Duration::from_secs(2));
/// assert!(statement.to_gql()?.starts_with(r#"PARAMETERS $name = "Ada" MATCH"#));
/// # Ok::<(), nebula_client::gql::LiteralError>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct Statement<'a> {
    text: Cow<'a, str>,
    parameters: Vec<(String, Value)>,
    timeout: Option<Duration>,
    is_plain_write: bool,
}

/// A statement as it is sent, and what its tokens say about it.
pub(super) struct Prepared<'a> {
    pub text: Cow<'a, str>,
    pub effect: Effect,
    pub may_leave_state: bool,
    pub timeout: Option<Duration>,
}

impl<'a> Statement<'a> {
    /// One statement, with the session's timeout.
    pub fn new(text: impl Into<Cow<'a, str>>) -> Self {
        Self {
            text: text.into(),
            parameters: Vec::new(),
            timeout: None,
            is_plain_write: false,
        }
    }

    /// A write that this crate has made, so that its megabyte of values need not be read again.
    #[cfg(feature = "import")]
    pub(crate) fn plain_write(text: String) -> Self {
        Self {
            is_plain_write: true,
            ..Self::new(text)
        }
    }

    /// Gives `$name` a value.
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.parameters.retain(|(known, _)| known != name);
        self.parameters.push((name.into(), value.into()));
        self
    }

    /// Gives several parameters their values.
    pub fn with_all(self, parameters: impl IntoIterator<Item = (impl AsRef<str>, Value)>) -> Self {
        parameters
            .into_iter()
            .fold(self, |statement, (name, value)| {
                statement.with(name.as_ref(), value)
            })
    }

    /// Sets its timeout, in which the wait for earlier statements counts.
    pub fn within(self, timeout: Duration) -> Self {
        Self {
            timeout: Some(timeout),
            ..self
        }
    }

    /// The text that the server gets.
    pub fn to_gql(&self) -> Result<String, LiteralError> {
        gql::with_parameters(&self.text, self.parameters.clone())
    }

    pub(super) fn prepare(self) -> Result<Prepared<'a>, LiteralError> {
        let may_leave_state = !self.is_plain_write && may_leave_state(&self.text);
        let text = if self.parameters.is_empty() {
            self.text
        } else {
            gql::with_parameters(&self.text, self.parameters)?.into()
        };
        let effect = if self.is_plain_write {
            Effect::MayWrite {
                reason: String::new(),
            }
        } else {
            gql::classify(&text, &[])
        };
        Ok(Prepared {
            text,
            effect,
            may_leave_state,
            timeout: self.timeout,
        })
    }
}
