//! A password, or a way to get one for each login.

use std::fmt;
use std::pin::Pin;
use std::sync::{Arc, Mutex, PoisonError};

use secrecy::SecretString;

use super::BoxError;
use super::error::Error;

type Fetch =
    dyn Fn() -> Pin<Box<dyn Future<Output = Result<SecretString, BoxError>> + Send>> + Send + Sync;

/// A password, or a way to get one. A string converts into one that is kept, so that a lost session can log in again.
/// Each copy is zeroed when it is dropped.
///
/// ```
/// use nebula_client::Password;
///
/// let kept = Password::from("s3cr3t");
/// let rotating = Password::from_fn(async || std::env::var("NEBULA_PASSWORD").map(Into::into));
/// assert_eq!(format!("{kept:?} {rotating:?}"), "Password(..) Password(..)");
/// ```
pub struct Password(Source);

enum Source {
    Kept(SecretString),
    Once(Mutex<Option<SecretString>>),
    OnDemand(Arc<Fetch>),
}

impl Password {
    /// A password that `fetch` gets anew for each login.
    pub fn from_fn<F, E>(fetch: impl Fn() -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<SecretString, E>> + Send + 'static,
        E: Into<BoxError>,
    {
        Self(Source::OnDemand(Arc::new(move || {
            let fetching = fetch();
            Box::pin(async move { fetching.await.map_err(Into::into) })
        })))
    }

    /// A password that is zeroed after the first login. A lost session then stays lost, and a pool cannot grow.
    pub fn once(password: impl Into<SecretString>) -> Self {
        Self(Source::Once(Mutex::new(Some(password.into()))))
    }

    pub(super) fn is_reusable(&self) -> bool {
        !matches!(self.0, Source::Once(_))
    }

    pub(super) async fn get(&self) -> Result<SecretString, Error> {
        match &self.0 {
            Source::Kept(secret) => Ok(secret.clone()),
            Source::Once(secret) => {
                let secret = secret.lock().unwrap_or_else(PoisonError::into_inner).take();
                secret.ok_or_else(|| Error::Password("it was given for one login only".into()))
            }
            Source::OnDemand(fetch) => fetch().await.map_err(Error::Password),
        }
    }
}

impl<T: Into<SecretString>> From<T> for Password {
    fn from(password: T) -> Self {
        Self(Source::Kept(password.into()))
    }
}

impl fmt::Debug for Password {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Password(..)")
    }
}
