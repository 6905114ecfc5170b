use leptos::prelude::*;

/// Present mode: large type, one view at a time, and the truth held back.
#[derive(Clone, Copy, Default)]
pub struct Talk {
    pub on: RwSignal<bool>,
    pub revealed: RwSignal<bool>,
}

impl Talk {
    pub fn provide() -> Self {
        let talk = Self::default();
        provide_context(talk);
        talk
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
