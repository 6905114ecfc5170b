use leptos::prelude::*;

/// Present mode: large type, one view at a time, and the truth held back.
#[derive(Clone, Copy, Default)]
pub struct Presentation {
    pub on: RwSignal<bool>,
    pub revealed: RwSignal<bool>,
}

impl Presentation {
    pub fn provide() -> Self {
        let presentation = Self::default();
        provide_context(presentation);
        presentation
    }

    pub fn get() -> Self {
        expect_context()
    }

    pub fn toggle(self) {
        self.revealed.set(false);
        self.on.update(|on| *on = !*on);
    }

    pub fn hides_truth(self) -> bool {
        self.on.get() && !self.revealed.get()
    }
}
