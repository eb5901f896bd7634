//! Sets of equality keys.

use std::hash::{BuildHasher, Hash};

use crampon_host::{MemoryBudget, Reservation, Result};
use hashbrown::DefaultHashBuilder;

use super::cache::Cached;
use super::dense_set::DenseSet;
use super::keys::Keys;
use super::table::{GROUP, Table, too_many_keys};

/// A file's row count is believed up to this when sizing a table; beyond it the table grows as keys arrive.
const LARGEST_FIRST_SIZE: u64 = 1 << 21;

/// Keys of one list of types, in the three forms of [`Keys`].
pub(super) struct KeySet {
    /// Has the single numbers until they spread too far, and then `singles` has them all.
    dense: DenseSet,
    singles: NumberSet<1>,
    pairs: NumberSet<2>,
    texts: TextSet,
}

impl Cached for KeySet {
    fn bytes(&self) -> u64 {
        let numbers = self.dense.bytes() + self.singles.table.bytes() + self.pairs.table.bytes();
        numbers + self.texts.table.bytes() + self.texts.memory.bytes()
    }
}

impl KeySet {
    pub fn new(budget: &MemoryBudget) -> Result<Self> {
        let seed = Seed::default();
        Ok(Self {
            dense: DenseSet::new(budget)?,
            singles: NumberSet { seed: seed.clone(), table: Table::new(budget)? },
            pairs: NumberSet { seed: seed.clone(), table: Table::new(budget)? },
            texts: TextSet { seed, table: Table::new(budget)?, text: Vec::new(), memory: budget.reserve(0)? },
        })
    }

    pub fn len(&self) -> usize {
        self.dense.len() + self.singles.table.len() + self.pairs.table.len() + self.texts.table.len()
    }

    /// Adds a batch of keys, of about `expected` in all.
    pub fn insert(&mut self, keys: &Keys, expected: u64) -> Result<()> {
        let expected = expected.min(LARGEST_FIRST_SIZE) as usize;
        let room = if self.len() == 0 { expected } else { 0 };
        let is_numeric = !keys.singles.is_empty() || !keys.pairs.is_empty();
        self.insert_singles(&keys.singles, expected)?;
        self.pairs.insert(&keys.pairs, room)?;
        let texts: Vec<_> = keys.texts.iter().map(|(_, span)| &keys.text[span.clone()]).collect();
        self.texts.insert(&texts, if is_numeric { 0 } else { room })
    }

    fn insert_singles(&mut self, keys: &[[u64; 1]], expected: usize) -> Result<()> {
        // At one word for each key, the bitmap is still smaller than the table.
        let most_words = expected.max(self.dense.len() + keys.len());
        if self.singles.table.len() > 0 {
            return self.singles.insert(keys, 0);
        }
        if !self.dense.try_insert(keys, most_words)? {
            self.singles.insert(keys, most_words)?;
            self.singles.insert(&self.dense.keys().collect::<Vec<_>>(), 0)?;
            self.dense.clear()?;
        }
        Ok(())
    }

    /// Adds the keys of a set of the same types.
    pub fn absorb(&mut self, other: &Self) -> Result<()> {
        self.insert_singles(&other.dense.keys().chain(other.singles.table.entries().copied()).collect::<Vec<_>>(), 0)?;
        self.pairs.insert(&other.pairs.table.entries().copied().collect::<Vec<_>>(), 0)?;
        self.texts.insert(&other.texts.table.entries().map(|entry| other.texts.key(entry)).collect::<Vec<_>>(), 0)
    }

    /// Sets the bit of each row whose key is in the set.
    pub fn mark(&self, keys: &Keys, deleted: &mut [u64]) {
        match self.singles.table.len() {
            0 => self.dense.mark(&keys.singles, deleted),
            _ => self.singles.mark(&keys.singles, deleted),
        }
        self.pairs.mark(&keys.pairs, deleted);
        self.texts.mark(keys, deleted);
    }
}

/// Chosen at random, so that no file can be built to collide.
#[derive(Clone, Default)]
struct Seed(DefaultHashBuilder);

impl Seed {
    fn hash(&self, key: impl Hash) -> u64 {
        // Linear probing uses the high bits, and needs them well mixed even for consecutive numbers.
        let hash = self.0.hash_one(key);
        (hash ^ (hash >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }

    fn hash_number<const N: usize>(&self, key: &[u64; N]) -> u64 {
        self.hash((key[0], key.get(1).copied().unwrap_or(0)))
    }
}

/// Hashes a group of keys, and fetches their slots.
fn prepare<const N: usize>(table: &Table<N>, hashes: impl ExactSizeIterator<Item = u64>) -> [u64; GROUP] {
    let (count, mut prepared) = (hashes.len(), [0; GROUP]);
    prepared.iter_mut().zip(hashes).for_each(|(place, hash)| *place = hash);
    table.fetch(&prepared[..count]);
    prepared
}

/// Keys that lie in the slots themselves. A key of zeros is never stored or found.
struct NumberSet<const N: usize> {
    seed: Seed,
    table: Table<N>,
}

impl<const N: usize> NumberSet<N> {
    fn insert(&mut self, keys: &[[u64; N]], room: usize) -> Result<()> {
        let Self { seed, table } = self;
        for group in keys.chunks(GROUP) {
            table.make_room(room.saturating_sub(table.len()).max(group.len()), |key| seed.hash_number(key))?;
            for (key, hash) in group.iter().zip(prepare(table, group.iter().map(|key| seed.hash_number(key)))) {
                if let Some(vacancy) = table.vacancy(hash, |known| known == key).filter(|_| *key != [0; N]) {
                    table.fill(vacancy, hash, *key);
                }
            }
        }
        Ok(())
    }

    fn mark(&self, keys: &[[u64; N]], deleted: &mut [u64]) {
        for (group, deleted) in keys.chunks(GROUP).zip(deleted.chunks_mut(GROUP / 64)) {
            self.table.candidates(group.iter().map(|key| self.seed.hash_number(key)), |row, hash| {
                let found = self.table.vacancy(hash, |known| *known == group[row]).is_none();
                deleted[row / 64] |= u64::from(found) << (row % 64);
            });
        }
    }
}

/// Keys that lie in `text`. A slot holds the hash, and the key's start and end in 32 bits each.
struct TextSet {
    seed: Seed,
    table: Table<2>,
    text: Vec<u8>,
    memory: Reservation,
}

impl TextSet {
    fn key(&self, entry: &[u64; 2]) -> &[u8] {
        &self.text[(entry[1] >> 32) as usize..entry[1] as u32 as usize]
    }

    fn vacancy(&self, key: &[u8], hash: u64) -> Option<usize> {
        self.table.vacancy(hash, |entry| entry[0] == hash && self.key(entry) == key)
    }

    fn insert(&mut self, keys: &[&[u8]], room: usize) -> Result<()> {
        let more: usize = keys.iter().map(|key| key.len()).sum();
        let needed = u32::try_from(self.text.len() + more).map_err(|_| too_many_keys())? as usize;
        if needed > self.text.capacity() {
            let capacity = needed.max(self.text.capacity() * 2);
            self.memory.resize(capacity as u64)?;
            self.text.try_reserve_exact(capacity - self.text.len()).map_err(|_| too_many_keys())?;
        }
        for group in keys.chunks(GROUP) {
            self.table.make_room(room.saturating_sub(self.table.len()).max(group.len()), |entry| entry[0])?;
            for (key, hash) in group.iter().zip(prepare(&self.table, group.iter().map(|key| self.seed.hash(*key)))) {
                if let Some(vacancy) = self.vacancy(key, hash) {
                    let start = self.text.len() as u64;
                    self.text.extend_from_slice(key);
                    self.table.fill(vacancy, hash, [hash, (start << 32) | self.text.len() as u64]);
                }
            }
        }
        Ok(())
    }

    fn mark(&self, keys: &Keys, deleted: &mut [u64]) {
        for group in keys.texts.chunks(GROUP) {
            let hashes = group.iter().map(|(_, span)| self.seed.hash(&keys.text[span.clone()]));
            self.table.candidates(hashes, |index, hash| {
                let (row, span) = &group[index];
                deleted[row / 64] |= u64::from(self.vacancy(&keys.text[span.clone()], hash).is_none()) << (row % 64);
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use rand::rngs::SmallRng;
    use rand::{Rng, SeedableRng};

    use super::*;

    fn singles(numbers: &[i64]) -> Keys {
        Keys { singles: numbers.iter().map(|number| [*number as u64]).collect(), ..Keys::default() }
    }

    #[test]
    fn integers_are_found_in_the_bitmap_in_the_table_and_after_moving_between_them() {
        let budget = MemoryBudget::unlimited();
        let mut forms = HashSet::new();
        for seed in 0..300 {
            let mut random = SmallRng::seed_from_u64(seed);
            let middle = [0, -64, i64::MIN, i64::MAX, random.random()][seed as usize % 5];
            let (mut sets, mut expected) = ([(); 2].map(|()| KeySet::new(&budget).unwrap()), HashSet::new());
            let mut probes = vec![0, 1, -1, i64::MIN, i64::MAX];
            for batch in 0..8 {
                let spread = if random.random_ratio(1, 10) { 1 << 40 } else { 100 << (batch / 2) };
                let mut draw = |_| middle.saturating_add(random.random_range(-spread..spread));
                let numbers: Vec<_> = (0..50).map(&mut draw).collect();
                probes.extend((0..50).map(draw).chain(numbers.iter().copied()));
                sets[batch % 2].insert(&singles(&numbers), seed % 2 * 200).unwrap();
                expected.extend(numbers.into_iter().filter(|number| *number != 0));
            }
            let [mut set, other] = sets;
            forms.insert((set.dense.len() > 0, other.dense.len() > 0));
            set.absorb(&other).unwrap();
            let mut marks = vec![0; probes.len().div_ceil(64)];
            set.mark(&singles(&probes), &mut marks);
            assert_eq!(set.len(), expected.len(), "seed {seed}");
            for (row, probe) in probes.iter().enumerate() {
                assert_eq!(marks[row / 64] >> (row % 64) & 1 == 1, expected.contains(probe), "seed {seed}: {probe}");
            }
        }
        assert_eq!(forms.len(), 4);
    }
}
