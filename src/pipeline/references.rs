//! What a lane's names are checked against, as the inputs of a node.

use super::setup::LaneChecks;
use crate::{engine::Input, inputs};
use stages::{
    dnd::{
        lane::Known,
        reference::{Catalog, Registry, Table},
    },
    names::Names,
};
use std::sync::LazyLock;

inputs! {
    pub struct References {
        pub table: Input<Table>,
        pub glossary: Input<Names>,
        /// The names of the lane that grounds this one.
        pub registry: Option<Input<Names>>,
    }
}

impl References {
    pub fn known<'a>(&'a self, checks: &'a LaneChecks) -> anyhow::Result<Known<'a>> {
        self.known_with(checks.catalog.as_ref())
    }

    pub fn known_with<'a>(&'a self, catalog: Option<&'a Input<Catalog>>) -> anyhow::Result<Known<'a>> {
        Ok(Known {
            table: self.table.get()?,
            glossary: self.glossary.get()?,
            registry: or_no_names(self.registry.as_ref())?,
            catalog: catalog.map(Input::get).transpose()?,
        })
    }
}

/// Without the places where they were found, which shift with every inserted line.
pub fn names_in(registry: Option<&Input<Registry>>) -> anyhow::Result<Option<Input<Names>>> {
    registry.map(|registry| Ok(Input::part("registry", registry.get()?.names(), registry))).transpose()
}

pub fn or_no_names(names: Option<&Input<Names>>) -> anyhow::Result<&Names> {
    static NO_NAMES: LazyLock<Names> = LazyLock::new(Names::default);
    names.map_or(Ok(&NO_NAMES), Input::get)
}
