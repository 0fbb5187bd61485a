//! Lists, maps, records and graph elements as Arrow arrays, whose children are gathered in turn.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::types::Int64Type;
use arrow_array::{ArrayRef, BooleanArray, LargeListArray};
use arrow_buffer::OffsetBuffer;
use arrow_schema::DataType as Arrow;

use super::gather::{Gather, nulls, primitives, select};
use super::refused;
use super::schema::{Plan, Source, item};
use crate::decode::Result;
use crate::{ElementType, PathElementRef, RecordRef, ValueRef};

impl Gather<'_> {
    /// Flattens the items of `owners`, and has `build` make one array of them all.
    pub fn lists<O, T, I: Iterator<Item = Result<T>>>(
        &mut self,
        owners: &[Option<O>],
        items_of: impl Fn(&O) -> I,
        build: impl FnOnce(&mut Self, &[T]) -> Result<ArrayRef>,
    ) -> Result<ArrayRef> {
        let (mut items, mut offsets) = (Vec::new(), Vec::with_capacity(owners.len() + 1));
        offsets.push(0);
        for owner in owners {
            for item in owner.iter().flat_map(&items_of) {
                self.budget.charge_push::<T>(self.cx)?;
                items.push(item?);
            }
            offsets.push(items.len() as i64);
        }
        let items = build(self, &items)?;
        let array = LargeListArray::try_new(
            item(items.data_type().clone()),
            OffsetBuffer::new(offsets.into()),
            items,
            nulls(owners),
        );
        Ok(Arc::new(array.map_err(refused(self.cx))?))
    }

    pub fn maps(&mut self, values: &[ValueRef<'_>], plan: &Plan<'_>) -> Result<ArrayRef> {
        let Arrow::LargeList(entry) = &plan.arrow else {
            return Err(self.unfit());
        };
        let maps = select!(self, values, ValueRef::Map(map) => map);
        self.lists(
            &maps,
            |map| map.iter(),
            |gather, entries| {
                let (keys, values): (Vec<_>, Vec<_>) = entries.iter().copied().unzip();
                let children = vec![
                    gather.array(&keys, &plan.children[0])?,
                    gather.array(&values, &plan.children[1])?,
                ];
                gather.structure(entry.data_type(), children, &vec![Some(()); entries.len()])
            },
        )
    }

    pub fn paths(&mut self, values: &[ValueRef<'_>], plan: &Plan<'_>) -> Result<ArrayRef> {
        let paths = select!(self, values, ValueRef::Path(path) => path);
        // Each list skips the other's elements, so the whole walk is paid for first: it could be a long loop.
        for _ in paths.iter().flatten().copied().flatten() {
            self.budget.charge(size_of::<u64>(), self.cx)?;
        }
        let children = plan.children.iter().map(|child| {
            let pick = |element| match (element, &child.source) {
                (Ok(PathElementRef::Node(node)), Source::Node) => Some(Ok(ValueRef::Node(node))),
                (Ok(PathElementRef::Edge(edge)), Source::Edge) => Some(Ok(ValueRef::Edge(edge))),
                (other, _) => other.err().map(Err),
            };
            self.lists(
                &paths,
                |&path| path.filter_map(pick),
                |gather, elements| gather.array(elements, child),
            )
        });
        let children = children.collect::<Result<_>>()?;
        self.structure(&plan.arrow, children, &paths)
    }

    pub fn records(
        &mut self,
        records: &[Option<RecordRef<'_>>],
        positions: &HashMap<&str, usize>,
        plan: &Plan<'_>,
    ) -> Result<ArrayRef> {
        let rows = records.len();
        let mut cells = self
            .budget
            .vec(rows.saturating_mul(positions.len()), self.cx)?;
        cells.resize(rows * positions.len(), ValueRef::Null);
        let names: Vec<_> = if let Arrow::Struct(fields) = &plan.arrow {
            fields.iter().map(|field| field.name()).collect()
        } else {
            Vec::new()
        };
        let mut filled_in_row = vec![None; positions.len()];
        for (row, record) in records.iter().enumerate() {
            let Some(record) = record else { continue };
            self.budget.charge(record.len(), self.cx)?;
            let mut likely = 0;
            record.try_for_each(|name, value| {
                // Fields mostly come in the type's order, which saves hashing the name.
                let position = if names.get(likely).is_some_and(|known| *known == name) {
                    Some(&likely)
                } else {
                    positions.get(name)
                };
                let position = *position.ok_or_else(|| self.unfit())?;
                // A struct has no place for a second field of one name.
                if filled_in_row[position].replace(row) == Some(row) {
                    return Err(self.unfit());
                }
                (cells[position * rows + row], likely) = (value, position + 1);
                Ok(())
            })?;
        }
        let children = plan
            .children
            .iter()
            .enumerate()
            .map(|(position, child)| self.array(&cells[position * rows..][..rows], child));
        let children = children.collect::<Result<_>>()?;
        self.structure(&plan.arrow, children, records)
    }

    fn elements(
        &mut self,
        mut children: Vec<ArrayRef>,
        described: &[Option<(&ElementType, RecordRef<'_>)>],
        plan: &Plan<'_>,
    ) -> Result<ArrayRef> {
        let (types, records): (Vec<_>, Vec<_>) =
            described.iter().map(|described| described.unzip()).unzip();
        children.push(self.strings(types.iter().map(|known| known.map(|known| &*known.graph)))?);
        children.push(
            self.strings(
                types
                    .iter()
                    .map(|known| known.map(|known| known.name.as_str())),
            )?,
        );
        children.push(self.lists(
            &types,
            |&known| known.labels.iter().map(|label| Ok(Some(label.as_str()))),
            |gather, labels| gather.strings(labels.iter().copied()),
        )?);
        let properties = &plan.children[0];
        let Source::Fields(positions) = &properties.source else {
            return Err(self.unfit());
        };
        children.push(self.records(&records, positions, properties)?);
        self.structure(&plan.arrow, children, described)
    }

    pub fn nodes(&mut self, values: &[ValueRef<'_>], plan: &Plan<'_>) -> Result<ArrayRef> {
        let nodes = select!(self, values, ValueRef::Node(node) => node);
        let described = each(&nodes, |node| (&**node.element_type, node.properties));
        self.elements(vec![integers(&nodes, |node| node.id)], &described, plan)
    }

    pub fn edges(&mut self, values: &[ValueRef<'_>], plan: &Plan<'_>) -> Result<ArrayRef> {
        let edges = select!(self, values, ValueRef::Edge(edge) => edge);
        let identity = vec![
            integers(&edges, |edge| edge.source),
            integers(&edges, |edge| edge.target),
            integers(&edges, |edge| edge.rank),
            Arc::new(BooleanArray::from(each(&edges, |edge| edge.directed))),
        ];
        self.elements(
            identity,
            &each(&edges, |edge| (&**edge.element_type, edge.properties)),
            plan,
        )
    }
}

fn each<T: Copy, P>(owners: &[Option<T>], part: impl Fn(T) -> P) -> Vec<Option<P>> {
    owners.iter().map(|owner| owner.map(&part)).collect()
}

fn integers<T: Copy>(owners: &[Option<T>], part: impl Fn(T) -> i64) -> ArrayRef {
    Arc::new(primitives::<Int64Type>(each(owners, part)))
}
