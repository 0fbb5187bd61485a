//! The command line.

use std::num::{NonZeroU16, NonZeroU64};
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
use nebula_client::import::{DecimalMark, OnConflict};
use nebula_client::{TlsMode, Value};

use super::settings::Settings;

const EXAMPLES: &str = "\
Examples:
  dsh-nebula console --host db.example --user root
  dsh-nebula query 'USE movie MATCH (n:Person WHERE n.id = $id) RETURN n' --param id=7
  dsh-nebula query --file load.gql --graph movie
  dsh-nebula query 'USE movie MATCH (n) RETURN n' --format jsonl
  dsh-nebula import actors.csv --graph movie --node Actor --host a:9669,b:9669
  dsh-nebula schema movie --html schema.html
  dsh-nebula serve --config nebula.yaml

The password comes from NEBULA_PASSWORD, then from ~/.dsh/.credentials.yaml, then from a prompt.";

/// A console and MCP server for NebulaGraph v5.
#[derive(Parser)]
#[command(name = "dsh-nebula", version, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// A YAML file of settings
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// How to print data
    #[arg(long, global = true, value_enum, default_value_t)]
    format: Format,
    /// The same as --format json
    #[arg(long, global = true, conflicts_with = "format")]
    json: bool,
    #[command(flatten)]
    pub connection: Connection,
}

impl Arguments {
    pub fn format(&self) -> Format {
        if self.json { Format::Json } else { self.format }
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Type statements and see their results
    Console {
        /// The graph to start in
        #[arg(long)]
        graph: Option<String>,
        /// A value for $NAME. It is read as JSON, or else taken as a string
        #[arg(long = "param", value_name = "NAME=VALUE", value_parser = parameter)]
        parameters: Vec<(String, Value)>,
    },
    /// Load nodes or edges from CSV or JSON Lines
    Import(Import),
    /// Run statements, separated by `;`, and stop at the first that fails
    Query(Query),
    /// Show a graph's node and edge types
    Schema {
        /// Needed if the server has several
        graph: Option<String>,
        /// Also draw the types in this self-contained page
        #[arg(long, value_name = "FILE")]
        html: Option<PathBuf>,
    },
    /// Print a saved ExecuteResponse, without a server
    Decode {
        /// The protobuf message, or `-` for standard input
        file: PathBuf,
        /// Also draw its nodes and edges in this self-contained page
        #[arg(long, value_name = "FILE")]
        html: Option<PathBuf>,
    },
    /// Serve MCP on standard input and output
    Serve,
    /// Show the settings, and try to log in
    Status,
    #[command(flatten)]
    Dsh(dsh_graphs::dsh::Command),
}

#[derive(Args)]
pub struct Query {
    /// The GQL text
    #[arg(required_unless_present = "file", conflicts_with = "file")]
    pub gql: Option<String>,
    /// Read the GQL from a file, or with `-` from standard input
    #[arg(long, short)]
    pub file: Option<PathBuf>,
    /// The working graph
    #[arg(long)]
    pub graph: Option<String>,
    /// A value for $NAME. It is read as JSON, or else taken as a string
    #[arg(long = "param", value_name = "NAME=VALUE", value_parser = parameter)]
    pub parameters: Vec<(String, Value)>,
    /// Also draw the last result that has nodes or edges in this self-contained page
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
}

#[derive(Args)]
pub struct Import {
    /// A file whose columns are named after the properties. An edge's ends are in src.KEY and dst.KEY
    pub file: PathBuf,
    /// Needed if the server has several
    #[arg(long)]
    pub graph: Option<String>,
    /// Each row is a node of this type
    #[arg(
        long,
        value_name = "TYPE",
        required_unless_present = "edge",
        conflicts_with = "edge"
    )]
    pub node: Option<String>,
    /// Each row is an edge of this type
    #[arg(long, value_name = "TYPE")]
    pub edge: Option<String>,
    /// Read a column as a property of another name
    #[arg(long, value_name = "HEADER=PROPERTY", value_parser = column)]
    pub column: Vec<(String, String)>,
    /// Leave a column out
    #[arg(long, value_name = "HEADER")]
    pub skip_column: Vec<String>,
    /// What happens to a row whose key is already in the graph
    #[arg(long, default_value = "reject", value_parser = one_of(&[("reject", OnConflict::Reject), ("ignore", OnConflict::Ignore), ("update", OnConflict::Update), ("replace", OnConflict::Replace)]))]
    pub on_conflict: OnConflict,
    /// The decimal mark of numbers
    #[arg(long, value_parser = one_of(&[("point", DecimalMark::Point), ("comma", DecimalMark::Comma)]))]
    pub decimal: Option<DecimalMark>,
    /// How dates are written if the year is not first, such as %d/%m/%Y
    #[arg(long, value_name = "FORMAT")]
    pub date_format: Option<String>,
    /// A cell of this text has no value, as an empty one has none
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub null: Vec<String>,
    /// The file's encoding if it is not Unicode, such as gbk or windows-1252
    #[arg(long, value_name = "NAME")]
    pub encoding: Option<String>,
    /// The most rows in one statement
    #[arg(long, value_name = "N", default_value = "1000")]
    pub batch_rows: NonZeroU16,
    /// How many statements run at once
    #[arg(long, value_name = "N", default_value = "4")]
    pub sessions: NonZeroU16,
    /// Where the rejected rows and the journal go [default: beside the file]
    #[arg(long, value_name = "DIR")]
    pub work_dir: Option<PathBuf>,
    /// Go on with an import that was cut short
    #[arg(long)]
    pub resume: bool,
}

/// A parser for the words of a library's enum.
fn one_of<T: Copy + Send + Sync>(
    words: &'static [(&'static str, T)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(words.iter().map(|(word, _)| word)).map(|given| {
        let found = words.iter().find(|(word, _)| *word == given);
        found.expect("it is a possible value").1
    })
}

fn column(text: &str) -> Result<(String, String), &'static str> {
    let (header, property) = text.rsplit_once('=').ok_or("write it as HEADER=PROPERTY")?;
    Ok((header.into(), property.into()))
}

pub fn parameter(text: &str) -> Result<(String, Value), String> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    let value = serde_json::from_str::<serde_json::Value>(value)
        .map_or_else(|_| value.into(), |json| Value::from(&json));
    nebula_client::gql::with_parameters("", [(name, Value::Null)])
        .map_err(|error| error.to_string())?;
    Ok((name.into(), value))
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    /// The ngql console's table
    #[default]
    Table,
    /// One document for each result, with an array for each row
    Json,
    /// One object for each row
    Jsonl,
    /// A header and a line for each row, with no cell that a spreadsheet would run
    Csv,
    /// CSV with the byte order mark that Excel needs to read it as UTF-8
    Excel,
    /// A line for each value, row after row
    Vertical,
}

/// Each of these overrides the config key of the same name.
#[derive(Args)]
#[command(next_help_heading = "Connection")]
pub struct Connection {
    /// The server, or a cluster's as a:9669,b:9669 [default: 127.0.0.1]
    #[arg(long, global = true)]
    pub host: Option<String>,
    /// For hosts that have none of their own [default: 9669]
    #[arg(long, global = true)]
    port: Option<NonZeroU16>,
    /// Who logs in [default: root]
    #[arg(long, global = true)]
    user: Option<String>,
    /// The variable or DSH credential that holds the password [default: NEBULA_PASSWORD]
    #[arg(long, global = true, value_name = "NAME")]
    password_ref: Option<String>,
    /// Whether to use TLS [default: auto on loopback, otherwise on]
    #[arg(long, global = true, value_parser = one_of(&[("on", TlsMode::On), ("auto", TlsMode::Auto), ("off", TlsMode::Off)]))]
    tls: Option<TlsMode>,
    /// The authorities to trust, as PEM
    #[arg(long, global = true, value_name = "FILE")]
    ca_file: Option<PathBuf>,
    /// The client's certificate, as PEM
    #[arg(long, global = true, value_name = "FILE")]
    cert_file: Option<PathBuf>,
    /// The client's key, as PEM
    #[arg(long, global = true, value_name = "FILE")]
    key_file: Option<PathBuf>,
    /// The name in the server's certificate
    #[arg(long, global = true, value_name = "NAME")]
    server_name: Option<String>,
    /// How long a statement may take [default: 30000]
    #[arg(long, global = true, value_name = "MS")]
    timeout_ms: Option<NonZeroU64>,
}

impl Connection {
    pub fn apply(self, settings: Settings) -> Settings {
        Settings {
            host: self.host.unwrap_or(settings.host),
            port: self.port.unwrap_or(settings.port),
            user: self.user.unwrap_or(settings.user),
            password_ref: self.password_ref.unwrap_or(settings.password_ref),
            tls: self.tls.or(settings.tls),
            ca_file: self.ca_file.or(settings.ca_file),
            cert_file: self.cert_file.or(settings.cert_file),
            key_file: self.key_file.or(settings.key_file),
            server_name: self.server_name.or(settings.server_name),
            timeout_ms: self.timeout_ms.unwrap_or(settings.timeout_ms),
            ..settings
        }
    }
}
