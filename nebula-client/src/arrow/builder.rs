//! Any column as an Arrow array, built in one pass over its borrowed values.
//!
//! A builder has the shape of its Arrow type: that of a list holds offsets and a builder of items, and that of a
//! struct holds a builder for each field, to all of which every row adds one value. Whoever adds rows to a builder
//! first pays its `row_cost` for each, so the builders of fields pay only for what they point to.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::builder::StringViewBuilder;
use arrow_array::types::*;
use arrow_array::{
    ArrayRef, BooleanArray, FixedSizeListArray, LargeListArray, NullArray, PrimitiveArray,
    StructArray,
};
use arrow_buffer::{NullBuffer, NullBufferBuilder, OffsetBuffer};
use arrow_schema::{ArrowError, DataType as Arrow};

use super::schema::{Plan, Source, item, with_primitives};
use crate::decode::budget::Budget;
use crate::decode::column::Column;
use crate::decode::error::DecodeError;
use crate::decode::types::DataType;
use crate::decode::vector::elements::{EdgeRef, NodeRef};
use crate::decode::vector::path::PathElementRef;
use crate::decode::vector::record::{RecordRef, RecordSource};
use crate::decode::{Context, Result, ValueRef};
use crate::value::{ElementType, Interval, Text};

/// While a vector doubles, its old and new buffers both exist.
const GROWTH: usize = 3;
/// More than the fixed part of one array.
const ARRAY_OVERHEAD: usize = 2 << 10;
/// A string builder starts with a block of this size.
const TEXT_OVERHEAD: usize = 16 << 10;
const VIEW: usize = size_of::<u128>();

type Built = std::result::Result<ArrayRef, ArrowError>;

pub(super) struct Builder<'p> {
    arrow: &'p Arrow,
    nulls: NullBufferBuilder,
    values: Values<'p>,
    /// The bytes that one more row may take, apart from its strings' text and its lists' items.
    row_cost: usize,
}

macro_rules! values {
    ($($variant:ident: $arrow:ty $(= $convert:expr)?,)*) => {
        #[repr(u8)]
        enum Values<'p> {
            $($variant(Vec<<$arrow as ArrowPrimitiveType>::Native>),)*
            Null,
            Bool(Vec<bool>),
            Duration { months: Vec<i64>, microseconds: Vec<i64> },
            String(Box<StringViewBuilder>),
            /// Geography as well-known text, and ANY as JSON.
            Printed { texts: Box<StringViewBuilder>, as_json: bool },
            Embedding { dimension: usize, coordinates: Vec<f32> },
            List(Box<List<'p>>),
            Map(Box<[List<'p>; 2]>),
            Path(Box<[List<'p>; 2]>),
            Record(Fields<'p>),
            Element(Box<Elements<'p>>),
        }
    };
}
with_primitives!(values);

/// A packed value describes itself, so it can differ from the column's type.
fn unfit(cx: &Context) -> DecodeError {
    cx.mismatch("a value", "the Arrow type that the column's type implies")
}

/// What a builder for `plan` costs for each row, and once.
fn costs(plan: &Plan<'_>) -> (usize, usize) {
    let (mut row, mut fixed) = match &plan.source {
        Source::Node | Source::Edge => (
            3 * size_of::<i64>() + 4 * VIEW,
            3 * TEXT_OVERHEAD + 8 * ARRAY_OVERHEAD,
        ),
        Source::Plain(DataType::Vector(dimension)) => {
            ((*dimension as usize).saturating_mul(size_of::<f32>()), 0)
        }
        _ if plan.arrow == Arrow::Utf8View => (VIEW, TEXT_OVERHEAD),
        _ => (plan.arrow.primitive_width().unwrap_or(VIEW), 0),
    };
    row = row.saturating_add(1).saturating_mul(GROWTH);
    for child in &plan.children {
        let (child_row, child_fixed) = costs(child);
        fixed += child_fixed;
        // The children of the other types are lists' items, which are paid for as they come.
        if !matches!(plan.source, Source::Plain(_)) {
            row = row.saturating_add(child_row);
        }
    }
    (row, fixed + ARRAY_OVERHEAD)
}

impl<'p> Builder<'p> {
    /// A builder whose `rows` are paid for.
    pub fn for_column(
        plan: &'p Plan<'p>,
        rows: usize,
        budget: &mut Budget,
        cx: &Context,
    ) -> Result<Self> {
        let (row_cost, fixed_cost) = costs(plan);
        budget.charge(rows.saturating_mul(row_cost).saturating_add(fixed_cost), cx)?;
        Ok(Self::new(plan, rows))
    }

    fn new(plan: &'p Plan<'p>, capacity: usize) -> Self {
        let list = |child: usize| List::new(&plan.children[child], capacity);
        let texts = || Box::new(StringViewBuilder::with_capacity(capacity));
        macro_rules! new {
            ($($variant:ident: $arrow:ty $(= $convert:expr)?,)*) => {
                match &plan.source {
                    $(Source::Plain(DataType::$variant) => Values::$variant(Vec::with_capacity(capacity)),)*
                    Source::Plain(DataType::Null) => Values::Null,
                    Source::Plain(DataType::Bool) => Values::Bool(Vec::with_capacity(capacity)),
                    Source::Plain(DataType::Duration) => Values::Duration { months: Vec::new(), microseconds: Vec::new() },
                    Source::Plain(DataType::String | DataType::Decimal) => Values::String(texts()),
                    Source::Plain(DataType::Vector(dimension)) => {
                        Values::Embedding { dimension: *dimension as usize, coordinates: Vec::new() }
                    }
                    Source::Plain(DataType::List(_) | DataType::Set(_)) => Values::List(Box::new(list(0))),
                    Source::Plain(DataType::Map(..)) => Values::Map(Box::new([list(0), list(1)])),
                    Source::Plain(DataType::Path { .. }) => Values::Path(Box::new([list(0), list(1)])),
                    Source::Plain(other) => Values::Printed { texts: texts(), as_json: **other != DataType::Geography },
                    Source::Fields(positions) => Values::Record(Fields::new(plan, positions, capacity)),
                    Source::Node | Source::Edge => Values::Element(Box::new(Elements::new(plan, capacity))),
                }
            };
        }
        Self {
            arrow: &plan.arrow,
            nulls: NullBufferBuilder::new(capacity),
            values: with_primitives!(new),
            row_cost: costs(plan).0,
        }
    }

    pub fn push_column(&mut self, column: &Column<'_>, budget: &mut Budget) -> Result<()> {
        let vector = &column.vector;
        let cx = vector.cx;
        if !vector.is_const() {
            for row in 0..column.len() {
                vector.visit(row, |value| self.push(value, budget, cx))?;
            }
            return Ok(());
        }
        let value = vector.get(0)?;
        if let Values::String(texts) = &mut self.values
            && let ValueRef::String(text) = value
        {
            // All the rows view one copy of the text.
            budget.charge(GROWTH * text.len(), cx)?;
            self.nulls.append_n_non_nulls(column.len());
            return texts
                .try_append_value_n(text, column.len())
                .map_err(super::refused(cx));
        }
        for _ in 0..column.len() {
            self.push(value, budget, cx)?;
        }
        Ok(())
    }

    /// Inlined into [`Vector::visit`](crate::decode::vector::Vector::visit), where the match on `value` folds away.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push(&mut self, value: ValueRef<'_>, budget: &mut Budget, cx: &Context) -> Result<()> {
        macro_rules! push {
            ($($variant:ident: $arrow:ty $(= $convert:expr)?,)*) => {
                match (value, &mut self.values) {
                    $((ValueRef::$variant(value), Values::$variant(values)) => values.push($($convert)?(value)),)*
                    (ValueRef::Bool(flag), Values::Bool(flags)) => flags.push(flag),
                    (ValueRef::String(text) | ValueRef::Decimal(text), Values::String(texts)) => {
                        budget.charge(GROWTH * text.len(), cx)?;
                        texts.append_value(text);
                    }
                    (ValueRef::Null, _) => {
                        self.push_null();
                        return Ok(());
                    }
                    _ => self.push_composite(&value, budget, cx)?,
                }
            };
        }
        with_primitives!(push);
        self.nulls.append_non_null();
        Ok(())
    }

    #[inline(never)]
    fn push_composite(
        &mut self,
        value: &ValueRef<'_>,
        budget: &mut Budget,
        cx: &Context,
    ) -> Result<()> {
        match (*value, &mut self.values) {
            (
                ValueRef::Duration(interval),
                Values::Duration {
                    months,
                    microseconds,
                },
            ) => {
                let (in_months, in_microseconds) = match interval {
                    Interval::Months(count) => (count, 0),
                    Interval::Microseconds(count) => (0, count),
                };
                months.push(in_months);
                microseconds.push(in_microseconds);
            }
            (value, Values::Printed { texts, as_json }) => {
                let owned = budget.own(value, cx)?;
                let text = if *as_json {
                    serde_json::to_string(&owned).map_err(|_| unfit(cx))?
                } else {
                    owned.to_string()
                };
                budget.charge((GROWTH + 1) * text.capacity(), cx)?;
                texts.append_value(text);
            }
            (
                ValueRef::Vector(vector),
                Values::Embedding {
                    dimension,
                    coordinates,
                },
            ) if vector.dimension() == *dimension => {
                coordinates.extend(vector.iter());
            }
            (ValueRef::List(items) | ValueRef::Set(items), Values::List(list)) => {
                list.push(items.iter(), budget, cx)?
            }
            (ValueRef::Map(map), Values::Map(lists)) => {
                lists[0].push(map.keys().iter(), budget, cx)?;
                lists[1].push(map.values().iter(), budget, cx)?;
            }
            (ValueRef::Path(path), Values::Path(lists)) => {
                let [nodes, edges] = &mut **lists;
                for element in path {
                    match element? {
                        PathElementRef::Node(node) => nodes
                            .next_element(budget, cx)?
                            .push_node(node, budget, cx)?,
                        PathElementRef::Edge(edge) => edges
                            .next_element(budget, cx)?
                            .push_edge(edge, budget, cx)?,
                    }
                }
                nodes.end_row();
                edges.end_row();
            }
            (ValueRef::Record(record), Values::Record(fields)) => {
                fields.push(record, budget, cx)?
            }
            (ValueRef::Node(node), Values::Element(elements)) if !elements.are_edges => {
                elements.push_node(node, budget, cx)?
            }
            (ValueRef::Edge(edge), Values::Element(elements)) if elements.are_edges => {
                elements.push_edge(edge, budget, cx)?
            }
            _ => return Err(unfit(cx)),
        }
        Ok(())
    }

    #[inline(never)]
    fn push_null(&mut self) {
        self.nulls.append_null();
        macro_rules! push_null {
            ($($variant:ident: $arrow:ty $(= $convert:expr)?,)*) => {
                match &mut self.values {
                    $(Values::$variant(values) => values.push(Default::default()),)*
                    Values::Null => {}
                    Values::Bool(flags) => flags.push(false),
                    Values::Duration { months, microseconds } => {
                        months.push(0);
                        microseconds.push(0);
                    }
                    Values::String(texts) | Values::Printed { texts, .. } => texts.append_null(),
                    Values::Embedding { dimension, coordinates } => coordinates.resize(coordinates.len() + *dimension, 0.0),
                    Values::List(list) => list.end_row(),
                    Values::Map(lists) | Values::Path(lists) => lists.iter_mut().for_each(List::end_row),
                    Values::Record(fields) => fields.builders.iter_mut().for_each(Self::push_null),
                    Values::Element(elements) => elements.push_null(),
                }
            };
        }
        with_primitives!(push_null);
    }

    pub fn finish(mut self) -> Built {
        let rows = self.nulls.len();
        let nulls = self.nulls.finish();
        let arrow = self.arrow;
        macro_rules! finish {
            ($($variant:ident: $arrow:ty $(= $convert:expr)?,)*) => {
                match self.values {
                    $(Values::$variant(values) => {
                        Ok(Arc::new(PrimitiveArray::<$arrow>::new(values.into(), nulls).with_data_type(arrow.clone())))
                    })*
                    Values::Null => Ok(Arc::new(NullArray::new(rows))),
                    Values::Bool(flags) => Ok(Arc::new(BooleanArray::new(flags.into(), nulls))),
                    Values::Duration { months, microseconds } => {
                        let months = numbers::<Int64Type>(months, &nulls);
                        let microseconds = numbers::<DurationMicrosecondType>(microseconds, &nulls);
                        structure(arrow, vec![months, microseconds], nulls, rows)
                    }
                    Values::String(mut texts) | Values::Printed { mut texts, .. } => Ok(Arc::new(texts.finish())),
                    Values::Embedding { dimension, coordinates } => embeddings(dimension, coordinates, nulls, rows),
                    Values::List(list) => list.finish(nulls),
                    Values::Map(lists) => maps(arrow, *lists, nulls),
                    Values::Path(lists) => {
                        let children = lists.into_iter().map(|list| list.finish(nulls.clone()));
                        structure(arrow, children.collect::<std::result::Result<_, _>>()?, nulls, rows)
                    }
                    Values::Record(fields) => {
                        let children = fields.builders.into_iter().map(Self::finish);
                        structure(arrow, children.collect::<std::result::Result<_, _>>()?, nulls, rows)
                    }
                    Values::Element(elements) => structure(arrow, elements.finish(&nulls, rows)?, nulls, rows),
                }
            };
        }
        with_primitives!(finish)
    }
}

fn numbers<A: ArrowPrimitiveType>(values: Vec<A::Native>, nulls: &Option<NullBuffer>) -> ArrayRef {
    Arc::new(PrimitiveArray::<A>::new(values.into(), nulls.clone()))
}

fn structure(
    arrow: &Arrow,
    children: Vec<ArrayRef>,
    nulls: Option<NullBuffer>,
    rows: usize,
) -> Built {
    let Arrow::Struct(fields) = arrow else {
        unreachable!("the plan makes this type a struct");
    };
    Ok(Arc::new(StructArray::try_new_with_length(
        fields.clone(),
        children,
        nulls,
        rows,
    )?))
}

fn lists(offsets: Vec<i64>, items: ArrayRef, nulls: Option<NullBuffer>) -> Built {
    let field = item(items.data_type().clone());
    Ok(Arc::new(LargeListArray::try_new(
        field,
        OffsetBuffer::new(offsets.into()),
        items,
        nulls,
    )?))
}

fn maps(arrow: &Arrow, [keys, values]: [List<'_>; 2], nulls: Option<NullBuffer>) -> Built {
    let Arrow::LargeList(entry) = arrow else {
        unreachable!("the plan makes a map a list");
    };
    let count = keys.items.nulls.len();
    let children = vec![keys.items.finish()?, values.items.finish()?];
    lists(
        keys.offsets,
        structure(entry.data_type(), children, None, count)?,
        nulls,
    )
}

fn embeddings(
    dimension: usize,
    coordinates: Vec<f32>,
    nulls: Option<NullBuffer>,
    rows: usize,
) -> Built {
    let dimension = dimension.try_into().unwrap_or(i32::MAX);
    let coordinates = numbers::<Float32Type>(coordinates, &None);
    let array = FixedSizeListArray::try_new_with_length(
        item(Arrow::Float32),
        dimension,
        coordinates,
        nulls,
        rows,
    )?;
    Ok(Arc::new(array))
}

/// The items of all rows, and where each row's end.
struct List<'p> {
    offsets: Vec<i64>,
    items: Builder<'p>,
}

impl<'p> List<'p> {
    fn new(items: &'p Plan<'p>, capacity: usize) -> Self {
        let mut offsets = Vec::with_capacity(capacity + 1);
        offsets.push(0);
        Self {
            offsets,
            items: Builder::new(items, 0),
        }
    }

    fn push<'v>(
        &mut self,
        items: impl ExactSizeIterator<Item = Result<ValueRef<'v>>>,
        budget: &mut Budget,
        cx: &Context,
    ) -> Result<()> {
        budget.charge(items.len().saturating_mul(self.items.row_cost), cx)?;
        for item in items {
            self.items.push(item?, budget, cx)?;
        }
        self.end_row();
        Ok(())
    }

    /// Pays for one more node or edge of a path, which the caller then adds.
    #[inline(always)]
    fn next_element(&mut self, budget: &mut Budget, cx: &Context) -> Result<&mut Elements<'p>> {
        budget.charge(self.items.row_cost, cx)?;
        self.items.nulls.append_non_null();
        match &mut self.items.values {
            Values::Element(elements) => Ok(elements),
            _ => unreachable!("the plan of a path lists nodes and edges"),
        }
    }

    fn end_row(&mut self) {
        self.offsets.push(self.items.nulls.len() as i64);
    }

    fn finish(self, nulls: Option<NullBuffer>) -> Built {
        lists(self.offsets, self.items.finish()?, nulls)
    }
}

/// The fields of records, or the properties of all the node or edge types in a column.
struct Fields<'p> {
    builders: Vec<Builder<'p>>,
    positions: &'p HashMap<&'p str, usize>,
    /// For the sets of names seen last. The records of one type in one batch share theirs.
    known: Vec<(Arc<[Text]>, Placement)>,
}

/// Where the fields of a record go.
struct Placement {
    /// The builder for each field.
    filled: Vec<usize>,
    /// The builders that get a null.
    missing: Vec<usize>,
}

impl<'p> Fields<'p> {
    const MAX_KNOWN: usize = 16;

    fn new(plan: &'p Plan<'p>, positions: &'p HashMap<&'p str, usize>, capacity: usize) -> Self {
        let builders = plan
            .children
            .iter()
            .map(|child| Builder::new(child, capacity));
        Self {
            builders: builders.collect(),
            positions,
            known: Vec::new(),
        }
    }

    fn place<'n>(
        &self,
        names: impl Iterator<Item = Result<&'n str>>,
        cx: &Context,
    ) -> Result<Placement> {
        let mut is_filled = vec![false; self.builders.len()];
        let mut filled = Vec::new();
        for name in names {
            let position = *self.positions.get(name?).ok_or_else(|| unfit(cx))?;
            // A struct has no place for a second field of one name.
            if is_filled[position] {
                return Err(unfit(cx));
            }
            is_filled[position] = true;
            filled.push(position);
        }
        let missing = (0..is_filled.len()).filter(|&position| !is_filled[position]);
        Ok(Placement {
            filled,
            missing: missing.collect(),
        })
    }

    #[cold]
    fn learn(&mut self, names: &Arc<[Text]>, cx: &Context) -> Result<usize> {
        let placement = self.place(names.iter().map(|name| Ok(name.as_str())), cx)?;
        if self.known.len() == Self::MAX_KNOWN {
            self.known.clear();
        }
        self.known.push((names.clone(), placement));
        Ok(self.known.len() - 1)
    }

    fn push(&mut self, record: RecordRef<'_>, budget: &mut Budget, cx: &Context) -> Result<()> {
        let RecordSource::Flat { fields, row } = record.0 else {
            return self.push_packed(record, budget, cx);
        };
        let index = match self
            .known
            .iter()
            .position(|(names, _)| Arc::ptr_eq(names, &fields.names))
        {
            Some(index) => index,
            None => self.learn(&fields.names, cx)?,
        };
        let placement = &self.known[index].1;
        for (vector, &position) in fields.vectors.iter().zip(&placement.filled) {
            let builder = &mut self.builders[position];
            vector.visit(
                row,
                #[inline(always)]
                |value| builder.push(value, budget, cx),
            )?;
        }
        for &position in &placement.missing {
            self.builders[position].push_null();
        }
        Ok(())
    }

    fn push_packed(
        &mut self,
        record: RecordRef<'_>,
        budget: &mut Budget,
        cx: &Context,
    ) -> Result<()> {
        let placement = self.place(record.iter().map(|field| Ok(field?.0)), cx)?;
        for (field, position) in record.iter().zip(placement.filled) {
            self.builders[position].push(field?.1, budget, cx)?;
        }
        for position in placement.missing {
            self.builders[position].push_null();
        }
        Ok(())
    }
}

/// Nodes or edges.
struct Elements<'p> {
    are_edges: bool,
    /// A node's id, or an edge's source, target and rank.
    ids: [Vec<i64>; 3],
    directed: Vec<bool>,
    /// Runs of rows of one type, or of nulls. A run's names are written once.
    runs: Vec<(Option<Arc<ElementType>>, usize)>,
    properties: Builder<'p>,
}

impl<'p> Elements<'p> {
    fn new(plan: &'p Plan<'p>, capacity: usize) -> Self {
        Self {
            are_edges: matches!(plan.source, Source::Edge),
            ids: Default::default(),
            directed: Vec::new(),
            runs: Vec::new(),
            properties: Builder::new(&plan.children[0], capacity),
        }
    }

    #[inline(always)]
    fn push_node(&mut self, node: NodeRef<'_>, budget: &mut Budget, cx: &Context) -> Result<()> {
        self.ids[0].push(node.id);
        self.describe(node.element_type, node.properties, budget, cx)
    }

    #[inline(always)]
    fn push_edge(&mut self, edge: EdgeRef<'_>, budget: &mut Budget, cx: &Context) -> Result<()> {
        self.ids[0].push(edge.source);
        self.ids[1].push(edge.target);
        self.ids[2].push(edge.rank);
        self.directed.push(edge.directed);
        self.describe(edge.element_type, edge.properties, budget, cx)
    }

    #[inline(always)]
    fn describe(
        &mut self,
        element_type: &Arc<ElementType>,
        properties: RecordRef<'_>,
        budget: &mut Budget,
        cx: &Context,
    ) -> Result<()> {
        let labels = element_type.labels.len() * VIEW;
        budget.charge(GROWTH * (element_type.text_len() + labels), cx)?;
        match self.runs.last_mut() {
            Some((Some(last), count)) if Arc::ptr_eq(last, element_type) => *count += 1,
            _ => self.runs.push((Some(element_type.clone()), 1)),
        }
        self.properties.nulls.append_non_null();
        match &mut self.properties.values {
            Values::Record(fields) => fields.push(properties, budget, cx),
            _ => unreachable!("the plan makes properties a record"),
        }
    }

    fn id_count(&self) -> usize {
        if self.are_edges { 3 } else { 1 }
    }

    fn push_null(&mut self) {
        let id_count = self.id_count();
        for ids in &mut self.ids[..id_count] {
            ids.push(0);
        }
        self.directed.push(false);
        self.runs.push((None, 1));
        self.properties.push_null();
    }

    fn finish(
        self,
        nulls: &Option<NullBuffer>,
        rows: usize,
    ) -> std::result::Result<Vec<ArrayRef>, ArrowError> {
        let id_count = self.id_count();
        let ids = self.ids.into_iter().take(id_count);
        let mut children: Vec<_> = ids.map(|ids| numbers::<Int64Type>(ids, nulls)).collect();
        if self.are_edges {
            children.push(Arc::new(BooleanArray::new(
                self.directed.into(),
                nulls.clone(),
            )));
        }
        let mut graphs = StringViewBuilder::with_capacity(rows);
        let mut names = StringViewBuilder::with_capacity(rows);
        let mut labels = StringViewBuilder::with_capacity(rows);
        let mut offsets = Vec::with_capacity(rows + 1);
        let mut label_count = 0;
        offsets.push(0);
        for (element_type, count) in self.runs {
            let Some(element_type) = element_type else {
                graphs.append_null();
                names.append_null();
                offsets.push(label_count);
                continue;
            };
            graphs.try_append_value_n(&*element_type.graph, count)?;
            names.try_append_value_n(&element_type.name, count)?;
            match &element_type.labels[..] {
                [only] => labels.try_append_value_n(only, count)?,
                several => labels.extend(std::iter::repeat_n(several, count).flatten().map(Some)),
            }
            for _ in 0..count {
                label_count += element_type.labels.len() as i64;
                offsets.push(label_count);
            }
        }
        children.push(Arc::new(graphs.finish()));
        children.push(Arc::new(names.finish()));
        children.push(lists(offsets, Arc::new(labels.finish()), nulls.clone())?);
        children.push(self.properties.finish()?);
        Ok(children)
    }
}
