//! JSON and CSV, written straight from borrowed values. The JSON is byte for byte that of `Value`'s `Serialize`,
//! which a test holds it to. It is faster, since no owned rows are made.
//!
//! What repeats is written once and copied: a constant column becomes part of the text between its neighbours, and
//! the names of a node type and of its properties become a template.

use std::rc::Rc;
use std::sync::Arc;

use super::allowance::Allowance;
use super::csv::{has_byte, push_cell};
use super::json::MAX_SAFE;
use super::temporal::Temporal;
use super::text::non_finite_name;
use crate::decode::table::{Batch, Table};
use crate::decode::vector::Vector;
use crate::decode::vector::elements::{EdgeRef, NodeRef};
use crate::decode::vector::list::ListRef;
use crate::decode::vector::path::PathElementRef;
use crate::decode::vector::record::{FieldVectors, RecordRef, RecordSource};
use crate::decode::{Context, Result, ValueRef};
use crate::value::{ElementType, Text};

const MAX_TEMPLATES: usize = 16;

/// The text around the values of a row.
pub(super) struct RowLayout {
    /// What comes before each column.
    before: Vec<Vec<u8>>,
    after: &'static [u8],
}

impl RowLayout {
    fn new(table: &Table, open: &[u8], after: &'static [u8]) -> Self {
        let mut before = vec![b",".to_vec(); table.columns().len()];
        if let Some(first) = before.first_mut() {
            *first = open.into();
        }
        Self { before, after }
    }

    /// `,[1,2]`, with a comma that the first row of a result must lose.
    pub fn arrays(table: &Table) -> Self {
        Self::new(table, b",[", b"]")
    }

    /// `{"a":1,"b":2}` on a line.
    pub fn objects(table: &Table) -> Self {
        let mut layout = Self::new(table, b"{", b"}\n");
        for (before, column) in layout.before.iter_mut().zip(table.columns()) {
            push_string::<false>(before, column.name());
            before.push(b':');
        }
        layout
    }

    /// `1,2` on a line.
    pub fn cells(table: &Table) -> Self {
        Self::new(table, b"", b"\n")
    }
}

/// The fixed text of the records or elements of one type.
struct Template {
    /// Held so that its address stays its own.
    names: Arc<[Text]>,
    /// Up to and with the brace that opens the fields.
    opening: Vec<u8>,
    /// `,"name":` for each field.
    keys: Vec<Vec<u8>>,
}

/// In CSV a container is JSON inside a quoted cell, so there each quotation mark is written twice.
pub(super) struct Writer<'a, const CSV: bool> {
    out: Vec<u8>,
    allowance: Allowance<'a>,
    templates: Vec<Rc<Template>>,
}

impl<'a, const CSV: bool> Writer<'a, CSV> {
    const QUOTE: &'static [u8] = if CSV { b"\"\"" } else { b"\"" };

    /// Gives the rows of `chunk`, in the memory of `out`.
    pub fn write(
        table: &Table,
        chunk: &[Batch<'_>],
        layout: &RowLayout,
        mut out: Vec<u8>,
        allowance: Allowance<'a>,
    ) -> Result<Vec<u8>> {
        out.clear();
        let mut writer = Self {
            out,
            allowance,
            templates: Vec::new(),
        };
        let mut budget = table.budget();
        let mut vectors = Vec::with_capacity(layout.before.len());
        for batch in chunk {
            vectors.clear();
            for position in 0..layout.before.len() {
                vectors.push(batch.prepare(position, &mut budget)?.vector);
            }
            if batch.len() > 1 && vectors.iter().any(Vector::is_const) {
                writer.rows_with_constants(batch.len(), &vectors, layout)?;
            } else {
                let columns = layout.before.iter().zip(&vectors);
                writer.rows(batch.len(), columns, layout.after, vectors[0].cx)?;
            }
        }
        Ok(writer.out)
    }

    fn rows_with_constants(
        &mut self,
        count: usize,
        vectors: &[Vector<'_>],
        layout: &RowLayout,
    ) -> Result<()> {
        let start = self.out.len();
        let mut columns = Vec::new();
        for (before, vector) in layout.before.iter().zip(vectors) {
            self.raw(before);
            if vector.is_const() {
                self.cell(vector, 0)?;
            } else {
                columns.push((self.out.split_off(start), vector));
            }
        }
        self.raw(layout.after);
        let after = self.out.split_off(start);
        let columns = columns.iter().map(|(before, vector)| (before, *vector));
        self.rows(count, columns, &after, vectors[0].cx)
    }

    fn rows<'v>(
        &mut self,
        count: usize,
        columns: impl Iterator<Item = (&'v Vec<u8>, &'v Vector<'v>)> + Clone,
        after: &[u8],
        cx: &Context,
    ) -> Result<()> {
        for row in 0..count {
            let start = self.out.len();
            for (before, vector) in columns.clone() {
                self.raw(before);
                self.cell(vector, row)?;
            }
            // Readers skip an empty line, which is what a lone null would be.
            if CSV && self.out.len() == start && after == b"\n" {
                self.raw(b"\"\"");
            }
            self.raw(after);
            self.allowance.cover(self.out.len(), cx)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn raw(&mut self, bytes: &[u8]) {
        // Most separators are one byte, for which a call to copy memory is the whole cost.
        match bytes {
            [byte] => self.out.push(*byte),
            _ => self.out.extend_from_slice(bytes),
        }
    }

    fn cell(&mut self, vector: &Vector<'_>, row: usize) -> Result<()> {
        if !CSV {
            return self.json_at(vector, row);
        }
        vector.visit(
            row,
            #[inline(always)]
            |value| self.csv(value, vector.cx),
        )
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn csv(&mut self, value: ValueRef<'_>, cx: &Context) -> Result<()> {
        match value {
            ValueRef::Null => {}
            ValueRef::Int32(number) => self.integer(number),
            ValueRef::Int64(number) => self.integer(number),
            ValueRef::UInt64(number) => self.integer(number),
            ValueRef::Float32(number) if number.is_finite() => self.finite(number),
            ValueRef::Float64(number) if number.is_finite() => self.finite(number),
            ValueRef::String(text) => push_cell(&mut self.out, text),
            ValueRef::Date(date) if date.year >= 0 => self.raw(date.text().as_bytes()),
            ValueRef::LocalDateTime(datetime) if datetime.date.year >= 0 => {
                self.raw(datetime.text().as_bytes())
            }
            _ => return self.rare_csv(&value, cx),
        }
        Ok(())
    }

    #[inline(never)]
    fn rare_csv(&mut self, value: &ValueRef<'_>, cx: &Context) -> Result<()> {
        let out = &mut self.out;
        match *value {
            ValueRef::Bool(_)
            | ValueRef::Int8(_)
            | ValueRef::Int16(_)
            | ValueRef::UInt8(_)
            | ValueRef::UInt16(_)
            | ValueRef::UInt32(_) => self.json_of(value, cx)?,
            ValueRef::Float32(number) => {
                push_cell(out, non_finite_name(number.into()).unwrap_or_default())
            }
            ValueRef::Float64(number) => {
                push_cell(out, non_finite_name(number).unwrap_or_default())
            }
            ValueRef::Decimal(text) if is_plain_number(text) => self.raw(text.as_bytes()),
            ValueRef::Decimal(text) => push_cell(out, text),
            ValueRef::Bytes(bytes) => push_cell(out, &String::from_utf8_lossy(bytes)),
            ValueRef::Date(date) => push_cell(out, date.text().as_str()),
            ValueRef::LocalDateTime(datetime) => push_cell(out, datetime.text().as_str()),
            ValueRef::ZonedDateTime(datetime) if datetime.datetime.date.year < 0 => {
                push_cell(out, datetime.text().as_str())
            }
            ValueRef::ZonedDateTime(datetime) => self.raw(datetime.text().as_bytes()),
            ValueRef::LocalTime(time) => self.raw(time.text().as_bytes()),
            ValueRef::ZonedTime(time) => self.raw(time.text().as_bytes()),
            ValueRef::Duration(interval) => self.raw(interval.text().as_bytes()),
            ValueRef::Geography(geography) => push_cell(out, &geography.to_geography().to_string()),
            _ => {
                self.out.push(b'"');
                self.composite(value, cx)?;
                self.out.push(b'"');
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn json_at(&mut self, vector: &Vector<'_>, row: usize) -> Result<()> {
        vector.visit(
            row,
            #[inline(always)]
            |value| self.json(value, vector.cx),
        )
    }

    #[inline(never)]
    fn json_of(&mut self, value: &ValueRef<'_>, cx: &Context) -> Result<()> {
        self.json(*value, cx)
    }

    /// Inlined into [`Vector::visit`], where the match folds away.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn json(&mut self, value: ValueRef<'_>, cx: &Context) -> Result<()> {
        match value {
            ValueRef::Null => self.raw(b"null"),
            ValueRef::Bool(flag) => self.raw(if flag { b"true" } else { b"false" }),
            ValueRef::Int8(number) => self.integer(number),
            ValueRef::Int16(number) => self.integer(number),
            ValueRef::Int32(number) => self.integer(number),
            ValueRef::Int64(number) if number.unsigned_abs() > MAX_SAFE => self.id(number),
            ValueRef::Int64(number) => self.integer(number),
            ValueRef::UInt8(number) => self.integer(number),
            ValueRef::UInt16(number) => self.integer(number),
            ValueRef::UInt32(number) => self.integer(number),
            ValueRef::UInt64(number) if number > MAX_SAFE => self.id(number),
            ValueRef::UInt64(number) => self.integer(number),
            ValueRef::Float32(number) => self.float(number),
            ValueRef::Float64(number) => self.float(number),
            ValueRef::String(text) | ValueRef::Decimal(text) => {
                push_string::<CSV>(&mut self.out, text)
            }
            ValueRef::Date(date) => self.quoted(date.text().as_bytes()),
            ValueRef::LocalTime(time) => self.quoted(time.text().as_bytes()),
            ValueRef::ZonedTime(time) => self.quoted(time.text().as_bytes()),
            ValueRef::LocalDateTime(datetime) => self.quoted(datetime.text().as_bytes()),
            ValueRef::ZonedDateTime(datetime) => self.quoted(datetime.text().as_bytes()),
            ValueRef::Duration(interval) => self.quoted(interval.text().as_bytes()),
            _ => return self.composite(&value, cx),
        }
        Ok(())
    }

    #[inline(never)]
    fn composite(&mut self, value: &ValueRef<'_>, cx: &Context) -> Result<()> {
        match *value {
            ValueRef::Bytes(bytes) => {
                push_string::<CSV>(&mut self.out, &String::from_utf8_lossy(bytes))
            }
            ValueRef::Geography(geography) => {
                self.quoted(geography.to_geography().to_string().as_bytes())
            }
            ValueRef::List(items) | ValueRef::Set(items) => self.list(items, cx)?,
            ValueRef::Map(map) => self.array(map.iter(), cx, |writer, entry| {
                let (key, value) = entry?;
                writer.array([key, value], cx, |writer, part| writer.json_of(&part, cx))
            })?,
            ValueRef::Vector(vector) => self.array(vector.iter(), cx, |writer, number| {
                writer.float(number);
                Ok(())
            })?,
            ValueRef::Path(path) => self.array(path, cx, |writer, element| match element? {
                PathElementRef::Node(node) => writer.node(node, cx),
                PathElementRef::Edge(edge) => writer.edge(edge, cx),
            })?,
            ValueRef::Record(record) => self.fields(None, record, cx)?,
            ValueRef::Node(node) => self.node(node, cx)?,
            ValueRef::Edge(edge) => self.edge(edge, cx)?,
            _ => unreachable!("`json` writes scalars and strings"),
        }
        Ok(())
    }

    fn list(&mut self, list: ListRef<'_>, cx: &Context) -> Result<()> {
        match list.flat_rows() {
            Some((items, rows)) => self.array(rows, cx, |writer, row| writer.json_at(items, row)),
            None => self.array(list.iter(), cx, |writer, item| writer.json_of(&item?, cx)),
        }
    }

    #[inline(always)]
    fn array<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        cx: &Context,
        mut write: impl FnMut(&mut Self, T) -> Result<()>,
    ) -> Result<()> {
        self.out.push(b'[');
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.out.push(b',');
            }
            write(self, item)?;
            self.allowance.cover(self.out.len(), cx)?;
        }
        self.out.push(b']');
        Ok(())
    }

    /// A key that needs no escapes, after `separator`.
    #[inline(always)]
    fn key(&mut self, separator: u8, name: &[u8]) {
        self.out.push(separator);
        self.quoted(name);
        self.out.push(b':');
    }

    fn node(&mut self, node: NodeRef<'_>, cx: &Context) -> Result<()> {
        self.key(b'{', b"id");
        self.id(node.id);
        self.fields(Some(node.element_type), node.properties, cx)?;
        self.out.push(b'}');
        Ok(())
    }

    fn edge(&mut self, edge: EdgeRef<'_>, cx: &Context) -> Result<()> {
        self.key(b'{', b"source");
        self.id(edge.source);
        self.key(b',', b"target");
        self.id(edge.target);
        self.key(b',', b"rank");
        self.id(edge.rank);
        self.key(b',', b"directed");
        self.raw(if edge.directed { b"true" } else { b"false" });
        self.fields(Some(edge.element_type), edge.properties, cx)?;
        self.out.push(b'}');
        Ok(())
    }

    /// A record, or an element's type and properties.
    fn fields(
        &mut self,
        element_type: Option<&ElementType>,
        record: RecordRef<'_>,
        cx: &Context,
    ) -> Result<()> {
        if let RecordSource::Flat { fields, row } = record.0 {
            let template = self.template(element_type, fields);
            self.raw(&template.opening);
            for (key, vector) in template.keys.iter().zip(&fields.vectors) {
                self.out.extend_from_slice(key);
                self.json_at(vector, row)?;
            }
        } else {
            self.opening(element_type);
            for (position, field) in record.iter().enumerate() {
                let (name, value) = field?;
                self.field_key(position, name);
                self.json_of(&value, cx)?;
            }
        }
        self.out.push(b'}');
        self.allowance.cover(self.out.len(), cx)
    }

    fn opening(&mut self, element_type: Option<&ElementType>) {
        if let Some(element_type) = element_type {
            self.key(b',', b"graph");
            push_string::<CSV>(&mut self.out, &element_type.graph);
            self.key(b',', b"type");
            push_string::<CSV>(&mut self.out, &element_type.name);
            self.key(b',', b"labels");
            self.out.push(b'[');
            for (index, label) in element_type.labels.iter().enumerate() {
                if index > 0 {
                    self.out.push(b',');
                }
                push_string::<CSV>(&mut self.out, label);
            }
            self.out.push(b']');
            self.key(b',', b"properties");
        }
        self.out.push(b'{');
    }

    fn field_key(&mut self, position: usize, name: &str) {
        if position > 0 {
            self.out.push(b',');
        }
        push_string::<CSV>(&mut self.out, name);
        self.out.push(b':');
    }

    /// Each type in each vector has names of its own, so their address stands for the type too.
    fn template(
        &mut self,
        element_type: Option<&ElementType>,
        fields: &FieldVectors<'_>,
    ) -> Rc<Template> {
        if let Some(known) = self
            .templates
            .iter()
            .find(|known| Arc::ptr_eq(&known.names, &fields.names))
        {
            return known.clone();
        }
        let start = self.out.len();
        self.opening(element_type);
        let opening = self.out.split_off(start);
        let mut keys = Vec::with_capacity(fields.names.len());
        for (position, name) in fields.names.iter().enumerate() {
            self.field_key(position, name);
            keys.push(self.out.split_off(start));
        }
        if self.templates.len() == MAX_TEMPLATES {
            self.templates.clear();
        }
        let template = Rc::new(Template {
            names: fields.names.clone(),
            opening,
            keys,
        });
        self.templates.push(template.clone());
        template
    }

    #[inline(always)]
    fn quoted(&mut self, plain: &[u8]) {
        self.raw(Self::QUOTE);
        self.out.extend_from_slice(plain);
        self.raw(Self::QUOTE);
    }

    #[inline(always)]
    fn integer(&mut self, number: impl itoa::Integer) {
        self.out
            .extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
    }

    #[inline(always)]
    fn id(&mut self, number: impl itoa::Integer) {
        self.quoted(itoa::Buffer::new().format(number).as_bytes());
    }

    #[inline(always)]
    fn finite(&mut self, number: impl zmij::Float) {
        self.out
            .extend_from_slice(zmij::Buffer::new().format_finite(number).as_bytes());
    }

    #[inline(always)]
    fn float(&mut self, number: impl zmij::Float + Into<f64> + Copy) {
        match non_finite_name(number.into()) {
            Some(name) => self.quoted(name.as_bytes()),
            None => self.finite(number),
        }
    }
}

fn is_plain_number(text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text);
    !digits.is_empty()
        && !has_byte(digits.as_bytes(), |byte| {
            !byte.is_ascii_alphanumeric() & (byte != b'.')
        })
        && digits.as_bytes()[0].is_ascii_digit()
}

#[inline(always)]
fn needs_escape(byte: u8) -> bool {
    (byte < b' ') | (byte == b'"') | (byte == b'\\')
}

/// A JSON string.
fn push_string<const CSV: bool>(out: &mut Vec<u8>, text: &str) {
    let quote = Writer::<CSV>::QUOTE;
    out.extend_from_slice(quote);
    if has_byte(text.as_bytes(), needs_escape) {
        push_escaped(out, text.as_bytes(), quote);
    } else {
        out.extend_from_slice(text.as_bytes());
    }
    out.extend_from_slice(quote);
}

fn push_escaped(out: &mut Vec<u8>, text: &[u8], quote: &[u8]) {
    for block in text.chunks(16) {
        if let Ok(whole) = <&[u8; 16]>::try_from(block)
            && !has_byte(whole, needs_escape)
        {
            out.extend_from_slice(whole);
            continue;
        }
        for &byte in block {
            if !needs_escape(byte) {
                out.push(byte);
                continue;
            }
            out.push(b'\\');
            match byte {
                b'"' => out.extend_from_slice(quote),
                b'\\' => out.push(b'\\'),
                b'\n' => out.push(b'n'),
                b'\r' => out.push(b'r'),
                b'\t' => out.push(b't'),
                0x08 => out.push(b'b'),
                0x0C => out.push(b'f'),
                _ => out.extend_from_slice(format!("u{byte:04x}").as_bytes()),
            }
        }
    }
}
