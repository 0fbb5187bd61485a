//! The descriptors that give each column's type.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use super::context::{Entity, TypeKey};
use super::reader::Reader;
use super::{MAX_DEPTH, Result};
use crate::value::Text;
use crate::value::code::{Code, with_fixed_types};

/// The type of a column. Each variant is the type of the [`Value`](crate::Value) of that name.
#[derive(Debug, Clone, PartialEq)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum DataType {
    Null,
    Bool,
    Int8,
    Int16,
    Int32,
    Int64,
    UInt8,
    UInt16,
    UInt32,
    UInt64,
    Float32,
    Float64,
    String,
    Decimal,
    Date,
    LocalTime,
    ZonedTime,
    LocalDateTime,
    ZonedDateTime,
    Duration,
    List(Box<DataType>),
    Set(Box<DataType>),
    Map(Box<DataType>, Box<DataType>),
    Record(Box<Fields>),
    Node(ElementTypes),
    Edge(ElementTypes),
    Path {
        nodes: ElementTypes,
        edges: ElementTypes,
    },
    /// An embedding of this dimension.
    Vector(u32),
    Geography,
    /// Each row has a type of its own.
    Any,
}

/// The fields of a record type, or the properties of a node or edge type.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Fields {
    in_order: Vec<(Text, DataType)>,
    positions: HashMap<Text, usize>,
}

impl Fields {
    /// The type of one field.
    pub fn get(&self, name: &str) -> Option<&DataType> {
        self.position(name)
            .map(|position| &self.in_order[position].1)
    }

    /// Names and types, in the server's order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &DataType)> {
        self.in_order
            .iter()
            .map(|(name, data_type)| (name.as_str(), data_type))
    }

    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        self.positions.get(name).copied()
    }

    /// Adds a field, or gives the type of the one that already has this name.
    pub(crate) fn entry(&mut self, name: &str, data_type: DataType) -> &mut DataType {
        let position = *self.positions.entry(name.into()).or_insert_with(|| {
            self.in_order.push((name.into(), data_type));
            self.in_order.len() - 1
        });
        &mut self.in_order[position].1
    }

    fn parse_more(&mut self, reader: &mut Reader<'_>, depth: usize) -> Result<()> {
        for _ in 0..reader.count()? {
            self.entry(reader.name()?, DataType::parse(reader, depth + 1)?);
        }
        Ok(())
    }
}

/// The node or edge types that a column may hold.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ElementTypes(pub(crate) BTreeMap<TypeKey, Fields>);

impl ElementTypes {
    /// The properties of each type.
    pub fn properties(&self) -> impl Iterator<Item = &Fields> {
        self.0.values()
    }

    fn parse_more(mut self, reader: &mut Reader<'_>, entity: Entity, depth: usize) -> Result<Self> {
        for _ in 0..reader.count()? {
            self.0
                .entry(reader.type_key(entity)?)
                .or_default()
                .parse_more(reader, depth)?;
        }
        Ok(self)
    }
}

impl DataType {
    pub(crate) fn parse(reader: &mut Reader<'_>, depth: usize) -> Result<Self> {
        if depth > MAX_DEPTH {
            return Err(reader.cx.malformed("a type nests more than 32 levels deep"));
        }
        let inner = |reader: &mut Reader<'_>| Self::parse(reader, depth + 1).map(Box::new);
        macro_rules! parse {
            ($($variant:ident: $type:ty),*) => {
                match reader.code()? {
                    $(Code::$variant => Self::$variant,)*
                    Code::Null => Self::Null,
                    Code::String => Self::String,
                    Code::Geography => Self::Geography,
                    Code::Any => Self::Any,
                    Code::Decimal => {
                        let _precision_and_scale = reader.take(4)?;
                        Self::Decimal
                    }
                    Code::List => Self::List(inner(reader)?),
                    Code::Set => Self::Set(inner(reader)?),
                    Code::Map => Self::Map(inner(reader)?, inner(reader)?),
                    Code::Record => {
                        let mut fields = Box::<Fields>::default();
                        fields.parse_more(reader, depth)?;
                        Self::Record(fields)
                    }
                    Code::Node => Self::Node(ElementTypes::default().parse_more(reader, Entity::Node, depth)?),
                    Code::Edge => Self::Edge(ElementTypes::default().parse_more(reader, Entity::Edge, depth)?),
                    Code::Path => Self::parse_path(reader, depth)?,
                    Code::Vector => match (reader.read()?, reader.code()?) {
                        (dimension, Code::Float32) => Self::Vector(dimension),
                        _ => return Err(reader.cx.malformed("an embedding's items are not FLOAT32")),
                    },
                }
            };
        }
        Ok(with_fixed_types!(parse))
    }

    fn parse_path(reader: &mut Reader<'_>, depth: usize) -> Result<Self> {
        let mut nodes = ElementTypes::default();
        let mut edges = ElementTypes::default();
        for _ in 0..reader.count()? {
            match reader.code()? {
                Code::Node => nodes = nodes.parse_more(reader, Entity::Node, depth)?,
                Code::Edge => edges = edges.parse_more(reader, Entity::Edge, depth)?,
                _ => {
                    return Err(reader
                        .cx
                        .malformed("a path type lists something other than nodes and edges"));
                }
            }
        }
        Ok(Self::Path { nodes, edges })
    }

    pub(crate) fn code(&self) -> Code {
        macro_rules! code {
            ($($variant:ident: $type:ty),*) => {
                match self {
                    $(Self::$variant => Code::$variant,)*
                    Self::Null => Code::Null,
                    Self::String => Code::String,
                    Self::Decimal => Code::Decimal,
                    Self::List(_) => Code::List,
                    Self::Set(_) => Code::Set,
                    Self::Map(..) => Code::Map,
                    Self::Record(_) => Code::Record,
                    Self::Node(_) => Code::Node,
                    Self::Edge(_) => Code::Edge,
                    Self::Path { .. } => Code::Path,
                    Self::Vector(_) => Code::Vector,
                    Self::Geography => Code::Geography,
                    Self::Any => Code::Any,
                }
            };
        }
        with_fixed_types!(code)
    }

    /// Whether a value of this type can be, or contain, a node, an edge or a path.
    pub fn may_hold_elements(&self) -> bool {
        match self {
            Self::Node(_) | Self::Edge(_) | Self::Path { .. } | Self::Any => true,
            Self::List(item) | Self::Set(item) => item.may_hold_elements(),
            Self::Map(key, value) => key.may_hold_elements() || value.may_hold_elements(),
            Self::Record(fields) => fields.iter().any(|(_, field)| field.may_hold_elements()),
            _ => false,
        }
    }
}

impl fmt::Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.code().name())?;
        match self {
            Self::List(item) | Self::Set(item) => write!(f, "<{item}>"),
            Self::Map(key, value) => write!(f, "<{key},{value}>"),
            Self::Vector(dimension) => write!(f, "<{dimension}>"),
            Self::Record(fields) => {
                let fields: Vec<_> = fields
                    .iter()
                    .map(|(name, field)| format!("{name}:{field}"))
                    .collect();
                write!(f, "{{{}}}", fields.join(","))
            }
            _ => Ok(()),
        }
    }
}
