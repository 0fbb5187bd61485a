//! A bridge's settings as they were read, and those that are in force.

use crate::settings::Settings;

/// The outcome of reading a bridge's settings from wherever they are kept.
///
/// ```
/// use cbm_bridge::{Configuration, Settings};
///
/// let read = serde_json::from_str::<Settings>(r#"{"maxChildren": 0}"#);
/// let configuration = Configuration::new(read.map_err(|error| error.to_string()));
/// assert!(configuration.settings.unwrap_err().starts_with("maxChildren"));
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Configuration {
    /// The settings, or what to show the user about why there are none.
    pub settings: Result<Settings, String>,
    /// Lesser problems, to show in the status.
    pub warnings: Vec<String>,
}

impl Configuration {
    /// A reading with no warnings.
    pub fn new(settings: Result<Settings, String>) -> Self {
        Self {
            settings,
            warnings: Vec::new(),
        }
    }
}

impl From<Settings> for Configuration {
    fn from(settings: Settings) -> Self {
        Self::new(Ok(settings))
    }
}

#[derive(Clone, Default)]
pub(super) struct Loaded {
    /// The latest usable settings.
    pub settings: Option<Settings>,
    pub problem: Option<String>,
    pub warnings: Vec<String>,
}

impl Loaded {
    /// Takes in a reading, and says whether the settings changed.
    pub fn update(&mut self, configuration: Configuration) -> bool {
        self.warnings = configuration.warnings;
        match configuration.settings {
            Ok(settings) => {
                let has_changed = self.settings.as_ref() != Some(&settings);
                self.settings = Some(settings);
                self.problem = None;
                has_changed
            }
            Err(problem) => {
                tracing::warn!("{problem}");
                self.problem = Some(problem);
                false
            }
        }
    }

    /// Defaults are no stand-in for unreadable settings, which may have disabled or confined the server.
    pub fn effective(&self) -> Settings {
        self.settings.clone().unwrap_or_else(|| Settings {
            enabled: false,
            ..Settings::default()
        })
    }
}
