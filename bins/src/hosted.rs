//! What the DSH plugin's module hands to a binary that it starts.

/// The module puts the row's `config` here, as JSON.
const ROW_VARIABLE: &str = "DSH_GRAPHS_ROW";

/// Whether the plugin's module started this process. Only then are the `dsh/*` methods spoken.
pub fn is_hosted() -> bool {
    std::env::var_os(ROW_VARIABLE).is_some()
}

/// The `config` of the plugin's row, or null if this process is not hosted.
pub fn row_config() -> anyhow::Result<serde_yaml::Value> {
    let Ok(json) = std::env::var(ROW_VARIABLE) else {
        return Ok(serde_yaml::Value::Null);
    };
    Ok(serde_json::from_str(&json)?)
}
