//! A record's fields, in the lane's own type, for code that serves every lane.

use super::{Fault, Field, FieldValue, Holds, Known, Renamer, Wording};
use crate::evidence::Cited;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};
use std::{any::Any, fmt::Debug, ops::Deref};

/// What every record has besides its fields.
pub const RESERVED: [&str; 5] = ["id", "source_refs", "warnings", "corrected", "hidden"];

/// The fields of a record of any lane. [`Self::get`] gives them in their own type.
#[derive(Debug)]
pub struct Fields(Box<dyn Boxed>);

/// The fields of a lane that a user declares, and any fields as a user types them.
pub type JsonFields = Map<String, Value>;

/// What is particular to one lane's records. Every method has a default that follows from what the fields hold.
pub trait RecordRules: FieldSet + Any {
    /// Mapping: runs after each field was tidied by its type.
    fn tidy(&mut self) {}

    /// First validator: runs after each field was checked by its type.
    fn check_shape(&self, _known: &Known) -> Result<(), Fault> {
        Ok(())
    }

    /// Second validator: whether the names are in the catalog or registry.
    fn check_membership(&self, _known: &Known) -> Result<(), Fault> {
        Ok(())
    }

    /// Whether the cited words show the record so plainly that it stands, with a warning, though its name is unknown.
    fn stands_unlisted(&self, _cited: &Cited) -> bool {
        false
    }

    /// Fourth validator: what the cited text should hold and does not.
    fn missing_from(&self, cited: &Cited, known: &Known) -> Option<String> {
        known.missing_name(cited, self.subject()?, &self.aliases())
    }

    /// Normalizing: gives each name its canonical form.
    fn rename(&mut self, renamer: &mut Renamer) {
        canonicalize_names(self, renamer);
    }

    /// The record as people read it.
    fn wording(&self) -> Wording;
}

/// A struct of [`FieldValue`]s. [`fields!`] implements it.
pub trait FieldSet {
    fn fields() -> Vec<Field>
    where
        Self: Sized;

    /// Each field's name, what it holds, and its value.
    fn values(&self) -> Vec<(&str, Holds, &dyn FieldValue)>;

    fn values_mut(&mut self) -> Vec<(&str, Holds, &mut dyn FieldValue)>;

    fn absorb_values(&mut self, other: Self)
    where
        Self: Sized;

    /// Every text in the fields, with what it holds.
    fn texts(&self) -> Vec<(Holds, &str)> {
        let mut all = Vec::new();
        self.values().into_iter().for_each(|(_, holds, value)| value.texts(holds, &mut all));
        all
    }

    fn texts_mut(&mut self) -> Vec<(Holds, &mut String)> {
        let mut all = Vec::new();
        self.values_mut().into_iter().for_each(|(_, holds, value)| value.texts_mut(holds, &mut all));
        all
    }

    /// The name of the NPC, item, spell or other subject that the record lists or is about.
    fn subject(&self) -> Option<&str> {
        self.texts().into_iter().find_map(|(holds, text)| holds.is_subject().then_some(text))
    }

    fn aliases(&self) -> Vec<&str> {
        self.texts().into_iter().filter_map(|(holds, text)| (holds == Holds::Aliases).then_some(text)).collect()
    }

    /// The name and the aliases, in a record that lists a subject.
    fn names_mut(&mut self) -> Option<(&mut String, &mut Vec<String>)> {
        let (mut name, mut aliases) = (None, None);
        for (_, holds, value) in self.values_mut() {
            match holds {
                Holds::OwnName => name = (value as &mut dyn Any).downcast_mut(),
                Holds::Aliases => aliases = (value as &mut dyn Any).downcast_mut(),
                _ => {}
            }
        }
        name.zip(aliases)
    }

    /// `fields` describe the values, in their order.
    fn tidy_values(&mut self, fields: &[Field]) {
        self.values_mut().into_iter().zip(fields).for_each(|((.., value), field)| value.tidy(field));
    }

    fn check_values(&self, fields: &[Field]) -> Result<(), Fault> {
        self.values().into_iter().zip(fields).try_for_each(|((.., value), field)| value.check(field))
    }
}

/// Declares a record's struct. After each field's type comes the variant of [`Holds`] that it is.
macro_rules! fields {
    ($(#[$doc:meta])* $name:ident {
        $($(#[doc = $meaning:literal])+ $(#[serde($($serde:tt)*)])? $field:ident: $kind:ty => $holds:expr),+ $(,)?
    }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        pub struct $name {
            $($(#[doc = $meaning])+ $(#[serde($($serde)*)])? pub $field: $kind),+
        }

        const _: () = {
            use $crate::dnd::lane::{Field, FieldSet, FieldValue, Holds, Holds::*};

            impl FieldSet for $name {
                fn fields() -> Vec<Field> {
                    vec![$(Field {
                        name: stringify!($field).to_owned(),
                        kind: <$kind as FieldValue>::kind(),
                        holds: $holds,
                        meaning: concat!($($meaning),+).trim().to_owned(),
                    }),+]
                }

                fn values(&self) -> Vec<(&str, Holds, &dyn FieldValue)> {
                    vec![$((stringify!($field), $holds, &self.$field)),+]
                }

                fn values_mut(&mut self) -> Vec<(&str, Holds, &mut dyn FieldValue)> {
                    vec![$((stringify!($field), $holds, &mut self.$field)),+]
                }

                fn absorb_values(&mut self, other: Self) {
                    $(FieldValue::absorb(&mut self.$field, other.$field, $holds);)+
                }
            }
        };
    };
}
pub(crate) use fields;

/// The default of [`RecordRules::rename`].
pub(crate) fn canonicalize_names(fields: &mut (impl FieldSet + ?Sized), renamer: &mut Renamer) {
    // What was said stays as an alias, which is how other chunks are found to mention this subject.
    if let Some((name, aliases)) = fields.names_mut() {
        aliases.push(name.clone());
    }
    fields.texts_mut().into_iter().for_each(|(holds, name)| renamer.canonicalize(holds, name));
}

impl Fields {
    pub fn new<T: RecordRules + Clone + Debug + PartialEq + Serialize + Send + Sync>(fields: T) -> Self {
        Self(Box::new(fields))
    }

    /// `None` for a record of another lane.
    pub fn get<T: Any>(&self) -> Option<&T> {
        (&*self.0 as &dyn Any).downcast_ref()
    }

    pub fn get_mut<T: Any>(&mut self) -> Option<&mut T> {
        (&mut *self.0 as &mut dyn Any).downcast_mut()
    }

    pub fn to_json(&self) -> JsonFields {
        match serde_json::to_value(self) {
            Ok(Value::Object(fields)) => fields,
            _ => unreachable!("a record's fields are an object"),
        }
    }

    /// Takes what another report of the same lane adds, field by field.
    pub(super) fn absorb(&mut self, other: Self) {
        self.0.absorb(other.0);
    }
}

impl Deref for Fields {
    type Target = dyn RecordRules;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl std::ops::DerefMut for Fields {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut *self.0
    }
}

impl Clone for Fields {
    fn clone(&self) -> Self {
        self.0.copy()
    }
}

impl PartialEq for Fields {
    fn eq(&self, other: &Self) -> bool {
        self.0.equals(other)
    }
}

impl Serialize for Fields {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        erased_serde::serialize(&*self.0, serializer)
    }
}

/// The operations that need the type itself, which a trait object cannot have directly.
trait Boxed: RecordRules + erased_serde::Serialize + Debug + Send + Sync {
    fn copy(&self) -> Fields;
    fn equals(&self, other: &Fields) -> bool;
    fn absorb(&mut self, other: Box<dyn Any>);
}

impl<T: RecordRules + Clone + Debug + PartialEq + Serialize + Send + Sync> Boxed for T {
    fn copy(&self) -> Fields {
        Fields::new(self.clone())
    }

    fn equals(&self, other: &Fields) -> bool {
        other.get() == Some(self)
    }

    fn absorb(&mut self, other: Box<dyn Any>) {
        other.downcast().into_iter().for_each(|other| self.absorb_values(*other));
    }
}
