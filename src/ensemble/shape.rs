//! What an ensemble is made of. Each one says so once, and every walk over a model follows that.

use crate::split::Splitter;
use crate::split::suggest::Room;

/// The side of an ensemble that has nothing to do with fitting. `L` is the type of the models
/// inside it.
pub trait Ensemble<L> {
    /// Written by [`parts!`].
    fn parts(&self) -> Parts<&L, &Vec<L>, &Splitter>;

    fn parts_mut(&mut self) -> Parts<&mut L, &mut Vec<L>, &mut Splitter>;

    /// How it cuts its training window, if it does.
    fn inner_splitter(&self) -> Option<Splitter> {
        self.parts().split.cloned()
    }

    /// `None` if it only chooses, and combines no forecasts.
    fn structure() -> Option<Structure>
    where
        Self: Sized,
    {
        None
    }

    /// Wraps a model in it, with the usual settings.
    fn around(start: Start<L>) -> Self
    where
        Self: Sized;

    /// The same, for setting all the ensembles side by side.
    fn to_compare(start: Start<L>) -> Self
    where
        Self: Sized,
    {
        Self::around(start)
    }
}

/// How an ensemble is taken apart in the page.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Structure {
    /// Copies of one model, averaged.
    Copies,
    /// Different models, combined.
    Listed,
    /// One model after another.
    Rounds,
}

/// What a new ensemble is made from.
#[derive(Clone)]
pub struct Start<L> {
    pub model: L,
    pub is_tree: bool,
    /// A few models of other kinds.
    pub others: Vec<L>,
    /// The training mean.
    pub mean: L,
    pub room: Room,
}

impl<L> Start<L> {
    pub fn with_others(self) -> Vec<L> {
        [self.model].into_iter().chain(self.others).collect()
    }
}

/// Where a model sits inside its ensemble.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Slot {
    Listed(usize),
    Model,
    /// It sees the members' forecasts, not the features.
    Combiner,
}

impl Slot {
    pub const LIST: &str = "/models";

    /// Its JSON pointer from the ensemble.
    pub fn pointer(self) -> String {
        match self {
            Self::Listed(index) => format!("{}/{index}", Self::LIST),
            Self::Model => "/model".into(),
            Self::Combiner => "/combiner".into(),
        }
    }
}

/// An ensemble's fields that hold models or a splitter, borrowed either way.
pub struct Parts<One, Many, Split> {
    pub model: Option<One>,
    pub models: Option<Many>,
    pub combiner: Option<One>,
    pub split: Option<Split>,
}

impl<One, Many, Split> Default for Parts<One, Many, Split> {
    fn default() -> Self {
        Self { model: None, models: None, combiner: None, split: None }
    }
}

impl<One, Many: IntoIterator<Item = One>, Split> Parts<One, Many, Split> {
    pub fn children(self) -> impl Iterator<Item = (Slot, One)> {
        let listed = self
            .models
            .into_iter()
            .flatten()
            .enumerate()
            .map(|(index, model)| (Slot::Listed(index), model));
        listed
            .chain(self.model.map(|model| (Slot::Model, model)))
            .chain(self.combiner.map(|model| (Slot::Combiner, model)))
    }

    /// The children that see the features.
    pub fn members(self) -> impl Iterator<Item = One> {
        self.children().filter(|(slot, _)| *slot != Slot::Combiner).map(|(_, model)| model)
    }
}

/// A field that holds a part, whether or not it may be left out.
pub trait Holds<T> {
    fn held(&self) -> Option<&T>;
    fn held_mut(&mut self) -> Option<&mut T>;
}

impl<T> Holds<T> for T {
    fn held(&self) -> Option<&T> {
        Some(self)
    }
    fn held_mut(&mut self) -> Option<&mut T> {
        Some(self)
    }
}

impl<T> Holds<T> for Box<T> {
    fn held(&self) -> Option<&T> {
        Some(self)
    }
    fn held_mut(&mut self) -> Option<&mut T> {
        Some(self)
    }
}

impl<T> Holds<T> for Option<T> {
    fn held(&self) -> Option<&T> {
        self.as_ref()
    }
    fn held_mut(&mut self) -> Option<&mut T> {
        self.as_mut()
    }
}

impl<T> Holds<T> for Option<Box<T>> {
    fn held(&self) -> Option<&T> {
        self.as_deref()
    }
    fn held_mut(&mut self) -> Option<&mut T> {
        self.as_deref_mut()
    }
}

/// Names the fields of an ensemble that are [`Parts`].
macro_rules! parts {
    ($($field:ident),*) => {
        fn parts(&self) -> Parts<&L, &Vec<L>, &crate::split::Splitter> {
            use super::shape::Holds;
            Parts { $($field: self.$field.held(),)* ..Default::default() }
        }

        fn parts_mut(&mut self) -> Parts<&mut L, &mut Vec<L>, &mut crate::split::Splitter> {
            use super::shape::Holds;
            Parts { $($field: self.$field.held_mut(),)* ..Default::default() }
        }
    };
}
pub(super) use parts;
