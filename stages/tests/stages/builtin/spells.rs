use super::{check, check_both_ways, found, joined, session};
use crate::session::names;
use crate::typed::Spells;
use notarius_stages::dnd::reference::Catalog;

fn casts(script: &str) -> String {
    let mut session = session(script);
    session.registry = names("Hesper Quill = Hesper");
    session.catalog = Catalog::with_homebrew(names("Borrowed Tide"));
    joined(found(&Spells, &session), |cast| format!("{}: {}", cast.caster, cast.spell))
}

#[test]
fn a_declaration_is_a_cast_by_the_speakers_character() {
    check_both_ways(
        casts,
        &[
            ("Ilse: I cast Fire Bolt at the bandit.", "Oda Fenwright: Fire Bolt"),
            ("Teo: I'm going to kneel beside her and cast Cure Wounds.", "Brammelow: Cure Wounds"),
            ("Teo: I'd like to cast, as a ritual, Detect Magic.", "Brammelow: Detect Magic"),
            ("Teo: I'll cast a third level Sleep.", "Brammelow: Sleep"),
            ("Teo: I'm gonna firebolt him.", "Brammelow: Fire Bolt"),
            ("Teo: I throw a Fireball at third level.", "Brammelow: Fireball"),
            ("Teo: I hit him with Thunderous Smite.", "Brammelow: Thunderous Smite"),
            ("Teo: I Hex the captain.", "Brammelow: Hex"),
            ("Teo: I give her Guidance.", "Brammelow: Guidance"),
            ("Teo: I use Hideous Laughter on him.", "Brammelow: Tasha's Hideous Laughter"),
            ("Teo: I put my Hunter's Mark on the ogre.", "Brammelow: Hunter's Mark"),
            ("Teo: I drop a Fireball on them.", "Brammelow: Fireball"),
            ("Teo: I give Oda a Cure Wounds.", "Brammelow: Cure Wounds"),
            ("Teo: I cast Speak with Animals and say, who lives here?", "Brammelow: Speak with Animals"),
            ("Teo: I cast Borrowed Tide.", "Brammelow: Borrowed Tide"),
            ("Teo: I cast Mass Healing Word.", "Brammelow: Mass Healing Word"),
            ("Teo: Oda is going to cast Mage Armor.", "Oda Fenwright: Mage Armor"),
        ],
    );
}

#[test]
fn questions_plans_memories_and_advice_are_no_casts() {
    check_both_ways(
        casts,
        &[
            ("Ilse: Should I cast Fireball?", ""),
            ("Ilse: I could cast Invisibility on you.", ""),
            ("Ilse: If he runs, I cast Hold Person.", ""),
            ("Ilse: I was going to cast Bless.", ""),
            ("Ilse: I drop my Wall of Fire.", ""),
            ("Ilse: I do Hunter's Mark damage too.", ""),
            ("Ilse: I'll use Misty Step when he turns.", ""),
            ("Ilse: I used Thunderwave and Misty Step.", ""),
            ("Ilse: I can't cast Misty Step.", ""),
            ("Ilse: I'll cast Sending tomorrow.", ""),
            ("Ilse: You should cast Healing Word.", ""),
            ("Ilse: I have Counterspell prepared.", ""),
            ("Ilse: Fire Bolt, Mage Hand, Ray of Frost, Shield. | Wren: Roll for it.", ""),
        ],
    );
}

#[test]
fn a_request_is_a_cast_once_it_is_granted() {
    check_both_ways(
        casts,
        &[
            ("Ilse: Can I cast Detect Magic? | Wren: Sure, the chest glows.", "Oda Fenwright: Detect Magic"),
            ("Ilse: Can I cast Detect Magic? | Wren: Your hands are tied.", ""),
        ],
    );
}

#[test]
fn a_cast_that_is_taken_back_or_refused_is_dropped() {
    check_both_ways(
        casts,
        &[
            ("Ilse: I cast Shatter. No, wait, the baby is in there.", ""),
            ("Ilse: I cast Shatter. | Teo: The baby! | Ilse: Never mind.", ""),
            ("Ilse: I cast Shatter. | Wren: He's out of range.", ""),
            ("Ilse: I cast Shatter. | Teo: The baby! | Ilse: I'll cast Sleep instead.", "Oda Fenwright: Sleep"),
        ],
    );
}

#[test]
fn an_everyday_word_is_a_spell_only_where_it_is_used_as_one() {
    check_both_ways(
        casts,
        &[
            ("Teo: I use my shield to block the door.", ""),
            ("Teo: I'm going to sleep, and I light a candle first.", ""),
            ("Teo: I send a message to the mayor.", ""),
            ("Teo: I use hindsight, and I detonate the barrel to transfix them.", ""),
            ("Teo: I put down the spirit lantern and use my lightning ring.", ""),
            ("Teo: I cast Detonate on the barrel.", "Brammelow: Detonate"),
            ("Teo: I use Wail of the Banshee.", "Brammelow: Wail of the Banshee"),
            ("Teo: I cast Light on my hat.", "Brammelow: Light"),
            ("Teo: I use the Message cantrip.", "Brammelow: Message"),
            ("Wren: That's an eighteen to hit. | Ilse: Shield!", "Oda Fenwright: Shield"),
            ("Wren: What did you buy? | Ilse: Shield.", ""),
        ],
    );
}

#[test]
fn a_bare_name_needs_the_casters_turn_or_the_game_masters_word() {
    check_both_ways(
        casts,
        &[
            ("Wren: Oda, you're up. | Ilse: Eldritch Blast at the big one.", "Oda Fenwright: Eldritch Blast"),
            ("Teo: Vicious Mockery! | Wren: He fails the save.", "Brammelow: Vicious Mockery"),
            ("Teo: What was that called? | Ilse: Vicious Mockery.", ""),
        ],
    );
}

#[test]
fn features_and_spells_that_are_already_up_are_no_casts() {
    check_both_ways(
        casts,
        &[
            ("Teo: I use Divine Smite.", ""),
            ("Teo: I use Darkvision.", ""),
            ("Teo: I use my Spiritual Weapon on him.", ""),
        ],
    );
}

#[test]
fn a_cast_said_over_is_one_and_a_cast_made_again_is_two() {
    let once =
        "Ilse: I cast Fire Bolt. | Wren: Sorry? | Ilse: I cast Fire Bolt. | Wren: As you cast Fire Bolt, he ducks.";
    let twice = "Ilse: I cast Fire Bolt. | Wren: He ducks. | Ilse: I cast Fire Bolt again.";
    check_both_ways(
        casts,
        &[(once, "Oda Fenwright: Fire Bolt"), (twice, "Oda Fenwright: Fire Bolt; Oda Fenwright: Fire Bolt")],
    );
}

#[test]
fn the_game_master_casts_for_others() {
    check_both_ways(
        casts,
        &[
            ("Wren: Hesper steps back and casts Hold Person.", "Hesper Quill: Hold Person"),
            ("Wren: It's the witch's turn. | Teo: Oh no. | Wren: She is going to cast Blight.", "witch: Blight"),
            ("Teo: I do the thing with the bell. | Wren: Okay, you cast Alarm.", "Brammelow: Alarm"),
            ("Wren: Someone casts Darkness.", ""),
        ],
    );
}

#[test]
fn a_recap_holds_no_casts() {
    let recap = "Ilse: Last time we sailed up the river, found the mill and fought the miller, who \
        had locked the doors \
        and flooded the cellar, and so I cast Water Breathing and we all swam out and walked home in the rain.";
    check(casts, &[(recap, "")]);
}

#[test]
fn a_cast_cites_its_declaration_and_its_result() {
    let session = session("Wren: It is dusk. | Ilse: I cast Sleep. | Teo: Good. | Wren: Roll the dice. | Teo: Tea?");
    assert_eq!(session.lines(&found(&Spells, &session)), ["2-4"]);
}

#[test]
fn a_component_or_an_invocation_names_its_spell() {
    check_both_ways(
        casts,
        &[
            ("Ilse: I string the silver wire across the hatch.", "Oda Fenwright: Alarm"),
            ("Ilse: I buy some silver wire.", ""),
            ("Ilse: I use Fiendish Vigor.", "Oda Fenwright: False Life"),
        ],
    );
}
