//! Links for a class, homework and marking.

mod homework;
mod marking;
mod share;

pub use homework::{Homework, SignIn, last_student};
pub use marking::Marking;
pub use share::{Handout, Share, SiteAddress};
