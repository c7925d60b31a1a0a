//! Names compared by their sound.

use notarius_stages::names::{Sound, SoundIndex, likeness};
use proptest::prelude::*;

#[test]
fn a_mishearing_is_more_alike_than_another_name() {
    for (name, heard) in [("Kathryn", "Cathrin"), ("Fenwright", "fen right"), ("Zoë", "ZOE"), ("Ольга", "ольга")]
    {
        assert_eq!(likeness(name, heard), 1.0, "{heard}");
    }
    let misheard = [("Isembard", "Izzen Bart"), ("Tolliver", "Oliver"), ("Vexmoor", "Becks more"), ("Hesper", "Esper")];
    for (name, heard) in misheard {
        assert!(likeness(name, heard) >= 0.7, "{heard}: {}", likeness(name, heard));
    }
    for (name, other) in [("Isembard", "Marguerite"), ("Tolliver", "Quince"), ("Ольга", "Иван"), ("Oda", "")] {
        assert!(likeness(name, other) < 0.5, "{other}: {}", likeness(name, other));
    }
}

proptest! {
    #[test]
    fn the_index_finds_what_comparing_with_every_name_finds(
        names in prop::collection::vec("[abeihkrstuwyvfmn ]{0,12}", 0..60),
        heard in "[abeihkrstuwyvfmn ]{0,12}",
        least in 0.3f32..1.0,
    ) {
        let index: SoundIndex<_> = names.iter().map(|name| (Sound::of(name), name)).collect();
        let mut found: Vec<_> = index.alike(&Sound::of(&heard), least).into_iter().map(|(name, _)| *name).collect();
        let mut wanted: Vec<_> = names.iter().filter(|name| likeness(&heard, name) >= least).collect();
        found.sort();
        wanted.sort();
        prop_assert_eq!(found, wanted);
    }
}
