//! Links for a class, homework and marking.

mod assignment;
mod embed;
mod handout;
mod homework;
mod marking;
mod record;
mod share;

pub use assignment::Assignment;
pub use embed::{EmbedLab, Snippet};
pub use handout::{Handout, SiteAddress};
pub use homework::{Homework, SignIn};
pub use marking::Marking;
pub use record::{first_opened, last_student, remember_student};
pub use share::Share;
