//! What the DSH plugin's module hands to a binary that it starts.

use std::sync::OnceLock;

use serde_yaml::Value;

/// The module puts the row's `config` here, as JSON.
const ROW_VARIABLE: &str = "DSH_GRAPHS_ROW";

/// The row's `config`, for a command that the user runs outside DSH.
static ADOPTED_ROW: OnceLock<Value> = OnceLock::new();

pub fn adopt_row(config: Value) {
    ADOPTED_ROW.get_or_init(|| config);
}

/// Whether settings come from the row.
pub fn has_row() -> bool {
    is_hosted() || ADOPTED_ROW.get().is_some()
}

/// Whether the plugin's module started this process. Only then are the `dsh/*` methods spoken.
pub fn is_hosted() -> bool {
    std::env::var_os(ROW_VARIABLE).is_some()
}

/// The `config` of the plugin's row, or null if this process has none.
pub fn row_config() -> anyhow::Result<Value> {
    let Ok(json) = std::env::var(ROW_VARIABLE) else {
        return Ok(ADOPTED_ROW.get().cloned().unwrap_or_default());
    };
    Ok(serde_json::from_str(&json)?)
}
