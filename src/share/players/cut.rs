//! Why a line is left out.

/// The later, the less may stay of what rests on the line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cut {
    #[default]
    Kept,
    TableTalk,
    /// It has a hidden name.
    Naming,
    /// It is about someone or something hidden.
    Subject,
    /// What happens in it is hidden.
    Happening,
}

impl Cut {
    pub fn raise(&mut self, to: Self) {
        *self = to.max(*self);
    }

    pub fn is_secret(self) -> bool {
        self > Self::TableTalk
    }
}
