//! Picks a server for each login: the next in turn, with those that have lately failed left for last.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use secrecy::SecretString;

use super::error::Error;
use super::login::Login;
use super::options::{Address, ConnectOptions, TlsMode};
use super::password::Password;
use super::probe;
use super::transport::{Deadline, Transport};
use crate::status::StatusKind;

/// One or more servers, and how to log in to them. The sessions of a pool share it.
pub(super) struct Cluster {
    pub options: ConnectOptions,
    pub password: Password,
    addresses: Vec<Address>,
    next: AtomicUsize,
    failed_at: Mutex<HashMap<Address, Instant>>,
    has_logged_in: AtomicBool,
    /// After one encrypted login no later one falls back to plaintext, on any server.
    has_encrypted: AtomicBool,
}

impl Cluster {
    pub fn new(options: ConnectOptions, password: Password) -> Result<Self, Error> {
        Ok(Self {
            addresses: options.addresses()?,
            options,
            password,
            next: AtomicUsize::new(0),
            failed_at: Mutex::default(),
            has_logged_in: AtomicBool::new(false),
            has_encrypted: AtomicBool::new(false),
        })
    }

    pub fn size(&self) -> usize {
        self.addresses.len()
    }

    fn failed_at(&self) -> MutexGuard<'_, HashMap<Address, Instant>> {
        self.failed_at
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    pub fn pause(&self, address: &Address) {
        self.failed_at().insert(address.clone(), Instant::now());
    }

    /// When its pause began, if it has not ended.
    pub fn paused_since(&self, address: &Address) -> Option<Instant> {
        let failed_at = *self.failed_at().get(address)?;
        if failed_at.elapsed() < self.options.pause {
            Some(failed_at)
        } else {
            None
        }
    }

    fn in_order_of_preference(&self) -> Vec<&Address> {
        let (mut ready, mut paused): (Vec<_>, Vec<_>) = self
            .addresses
            .iter()
            .partition(|address| self.paused_since(address).is_none());
        let turn = self.next.fetch_add(1, Ordering::Relaxed) % ready.len().max(1);
        ready.rotate_left(turn);
        paused.sort_by_cached_key(|address| self.paused_since(address));
        ready.extend(paused);
        ready
    }

    pub async fn log_in(&self) -> Result<Login, Error> {
        let password = self.password.get().await?;
        let mut failures = Vec::new();
        for address in self.in_order_of_preference() {
            match self.log_in_to(address, password.clone()).await {
                Ok(login) => {
                    self.failed_at().remove(address);
                    return Ok(login);
                }
                Err(error) if self.size() == 1 || would_fail_everywhere(&error) => {
                    return Err(error);
                }
                Err(Error::Timeout(timeout)) => {
                    let why = format!("no answer within {} ms", timeout.as_millis());
                    let source = std::io::Error::new(std::io::ErrorKind::TimedOut, why);
                    failures.push(Error::Unreachable {
                        address: address.to_string(),
                        source,
                    });
                }
                Err(error) => failures.push(error),
            }
            self.pause(address);
        }
        Err(Error::NoServer(failures))
    }

    async fn log_in_to(&self, address: &Address, password: SecretString) -> Result<Login, Error> {
        let options = &self.options;
        let deadline = Deadline::after(options.connect_timeout);
        let tls = if self.has_encrypted.load(Ordering::Relaxed) {
            Some(TlsMode::On)
        } else {
            options.tls.mode
        };
        let transport = match deadline
            .run(Transport::connect(address, options, tls))
            .await
        {
            Ok(transport) => transport,
            Err(error @ Error::NoTls { .. }) => {
                return Err(self.diagnose(address, error, Some(false)).await);
            }
            Err(error) => return Err(self.diagnose(address, error, None).await),
        };
        let dialer = &transport.dialer;
        match Login::new(&transport, &options.user, password, deadline).await {
            Ok(login) => {
                self.has_logged_in.store(true, Ordering::Relaxed);
                self.has_encrypted
                    .fetch_or(dialer.is_encrypted(), Ordering::Relaxed);
                Ok(login)
            }
            Err(error) if tls == Some(TlsMode::Off) => {
                Err(self.diagnose(address, error, None).await)
            }
            Err(error) => Err(self
                .diagnose(address, error, Some(dialer.is_encrypted()))
                .await),
        }
    }

    /// Once a login has worked the version is known, and a server that hangs up is only going down.
    async fn diagnose(&self, address: &Address, error: Error, speaks_tls: Option<bool>) -> Error {
        if !self.has_logged_in.load(Ordering::Relaxed)
            && probe::is_older_server(address, &error, speaks_tls).await
        {
            return Error::NotV5 {
                address: address.to_string(),
            };
        }
        error
    }
}

/// A wrong password is not tried on the other servers, since each failure counts towards locking the account.
fn would_fail_everywhere(error: &Error) -> bool {
    match error {
        Error::Status(status) => matches!(
            status.kind(),
            StatusKind::BadCredentials | StatusKind::AccountBlocked
        ),
        Error::Options(_) | Error::TlsFile { .. } => true,
        _ => false,
    }
}
