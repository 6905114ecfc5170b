//! Tells files apart by their contents. Links hold these, so the method can never change.

use xxhash_rust::xxh64::Xxh64;

/// A file's XXH64, taken a piece at a time.
#[derive(Default)]
pub struct Checksum(Xxh64);

impl Checksum {
    pub fn add(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    /// The fingerprint, as `xxhsum` prints it.
    pub fn fingerprint(&self) -> String {
        format!("{:016x}", self.0.digest())
    }
}

pub fn fingerprint(bytes: &[u8]) -> String {
    let mut checksum = Checksum::default();
    checksum.add(bytes);
    checksum.fingerprint()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_gives_the_published_values_however_the_bytes_are_cut() {
        assert_eq!(fingerprint(b""), "ef46db3751d8e999");
        let mut checksum = Checksum::default();
        checksum.add(b"a");
        checksum.add(b"bc");
        assert_eq!(checksum.fingerprint(), "44bc2cf5ad770999");
    }
}
