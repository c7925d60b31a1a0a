use super::{FIGHT, check, check_both_ways, found, joined, session};
use crate::typed::{ItemOccurrences, Items, TypedLane};

/// The occurrences, grounded by the items that the rules found first.
fn history(script: &str) -> String {
    let mut session = session(script);
    session.registry = Items.registry(&found(&Items, &session)).names();
    joined(found(&ItemOccurrences, &session), |event| {
        let holders = [event.from, event.to].map(|holder| holder.unwrap_or_default().replace(" Fenwright", ""));
        let quantity = event.quantity.map(|quantity| format!("{quantity} ")).unwrap_or_default();
        format!("{} {quantity}{} {}", event.kind.as_str(), event.name, holders.join(">"))
    })
}

#[test]
fn coins_change_hands() {
    check_both_ways(
        history,
        &[
            ("Ilse: I pay him two hundred and fifty gold.", "lost 250 Gold Piece Oda>"),
            ("Ilse: I toss the boy a silver.", "lost 1 Silver Piece Oda>"),
            ("Ilse: I hand over 1,500gp.", "lost 1500 Gold Piece Oda>"),
            ("Ilse: I give Brammelow twenty five gold.", "transferred 25 Gold Piece Oda>Brammelow"),
            ("Teo: Soup, please. | Wren: Mark off three copper.", "lost 3 Copper Piece Brammelow>"),
            ("Wren: You find six gold and 12 silver.", "acquired 6 Gold Piece >party; acquired 12 Silver Piece >party"),
            ("Wren: She hands you forty gold. | Teo: I take the forty gold.", "acquired 40 Gold Piece >Brammelow"),
            ("Wren: There are nine platinum pieces at the bottom of the well.", "discovered 9 Platinum Piece >"),
            ("Ilse: We split the reward. | Teo: That's thirty gold each.", "acquired 30 Gold Piece >party"),
        ],
    );
}

#[test]
fn a_price_counts_once_it_is_taken_up() {
    check_both_ways(
        history,
        &[
            ("Wren: \"That'll be ten gold.\" | Teo: Deal.", "lost 10 Gold Piece Brammelow>"),
            (
                "Wren: \"That'll be ten gold.\" | Teo: Too expensive. | \
                Wren: \"Make it eight gold.\" | Teo: I'll take it.",
                "lost 8 Gold Piece Brammelow>",
            ),
            (
                "Teo: I want to sell my old boots. | Wren: \"I'd say two gold.\" | Teo: Deal.",
                "acquired 2 Gold Piece >Brammelow",
            ),
            ("Wren: \"That'll be ten gold.\" | Teo: No thanks.", ""),
            ("Wren: \"That one costs 900 gold.\" | Teo: What does it do?", ""),
        ],
    );
}

#[test]
fn a_small_bill_is_paid_by_going_on_and_a_large_one_is_not() {
    check_both_ways(
        history,
        &[
            ("Wren: \"It's two copper to cross.\" | Teo: I lead the mule aboard.", "lost 2 Copper Piece party>"),
            ("Wren: \"It's ninety gold to cross.\" | Teo: I look at the river.", ""),
            ("Wren: \"It's two gold to cross.\" | Teo: That's too steep.", ""),
            ("Wren: \"They cost sixty gold apiece.\" | Teo: I'll take two.", "lost 120 Gold Piece Brammelow>"),
            ("Teo: How much is a lamp? | Wren: \"It's two gold.\" | Teo: I look at the river.", ""),
        ],
    );
}

#[test]
fn a_sum_counts_once_however_often_it_is_said() {
    check_both_ways(
        history,
        &[
            (
                "Wren: \"That'll be four silver.\" | Teo: I pay the four silver. | Wren: Mark off four silver.",
                "lost 4 Silver Piece Brammelow>",
            ),
            (
                "Teo: I bet two gold. | Ilse: I put in two gold as well.",
                "lost 2 Gold Piece Brammelow>; lost 2 Gold Piece Oda>",
            ),
            (
                "Teo: I pay ten gold. | Ilse: I pay five gold. | Wren: So you pay fifteen gold.",
                "lost 10 Gold Piece Brammelow>; lost 5 Gold Piece Oda>",
            ),
            (
                "Wren: \"That'll be ten gold.\" | Teo: Okay. | Wren: \"Sorry, make it twelve gold.\" | Teo: Fine.",
                "lost 12 Gold Piece Brammelow>",
            ),
        ],
    );
}

#[test]
fn loot_and_rewards_are_gained_and_a_price_never_is() {
    check_both_ways(
        history,
        &[
            ("Teo: I search his pockets. | Wren: Lint and eleven silver.", "acquired 11 Silver Piece >party"),
            ("Wren: She slides a purse across. \"Eighty gold.\" | Teo: Thanks.", "acquired 80 Gold Piece >party"),
            ("Wren: \"The bounty is eighty gold.\" | Teo: Okay.", ""),
            (
                "Teo: How much is the stew? | Wren: A total of six copper. | Teo: Fine.",
                "lost 6 Copper Piece Brammelow>",
            ),
            ("Teo: I sell the pelt for six gold.", "acquired 6 Gold Piece >Brammelow"),
            ("Wren: You can get a saddle for sixty gold. | Teo: Hmm.", ""),
        ],
    );
}

#[test]
fn promises_counts_offers_and_metals_are_no_events() {
    check_both_ways(
        history,
        &[
            ("Wren: \"I'll pay sixty gold if you bring him back.\" | Teo: Okay.", ""),
            ("Ilse: I have thirty gold.", ""),
            ("Ilse: What does it take? | Wren: It requires a pearl, which is three gold. | Ilse: Okay.", ""),
            ("Ilse: What about the gem? | Wren: Those sell for fifty gold. | Ilse: Okay.", ""),
            ("Ilse: Should I give him five gold?", ""),
            ("Ilse: I'll give you five gold for it. | Wren: \"Be off with you.\"", ""),
            ("Ilse: I put a silver thread across the door.", ""),
        ],
    );
}

#[test]
fn things_are_found_got_passed_used_up_and_lost() {
    check_both_ways(
        history,
        &[
            (
                "Wren: You find a brass key. | Teo: I take the key.",
                "discovered 1 Brass Key >; acquired Brass Key >Brammelow",
            ),
            ("Wren: She hands you two potions of healing.", "acquired 2 Potion of Healing >party"),
            ("Teo: I buy a lantern and a rope.", "acquired 1 Lantern >Brammelow; acquired 1 Rope >Brammelow"),
            ("Teo: I hand the little map to Oda.", "transferred Map Brammelow>Oda"),
            ("Teo: I drink my potion of fire breath.", "consumed Potion of Fire Breath Brammelow>"),
            ("Teo: I give the ferryman's letter to the clerk. | Wren: He nods.", "lost Letter Brammelow>"),
            ("Teo: I dive in. | Wren: Your lantern sinks.", "lost Lantern Brammelow>"),
        ],
    );
}

#[test]
fn handling_wishing_and_scenery_are_no_events() {
    check_both_ways(
        history,
        &[
            ("Teo: I take my sword and swing.", ""),
            ("Teo: I have a rope.", ""),
            ("Teo: I give her a polite bow. | Wren: She gives you a stiff bow.", ""),
            ("Teo: Let's go buy some masks.", ""),
            ("Wren: You get no bead on him.", ""),
            ("Wren: There's a book on the desk. | Teo: I pick up the book and leaf through it.", ""),
            ("Teo: I want to buy a crossbow.", ""),
            ("Wren: You find a book shop.", ""),
            ("Wren: You don't find a key.", ""),
        ],
    );
}

#[test]
fn a_guests_own_dealings_stay_out_of_the_partys_history() {
    check(
        history,
        &[("Yusuf: I pay him three gold.", ""), ("Yusuf: I give Oda three gold.", "acquired 3 Gold Piece >Oda")],
    );
}

#[test]
fn a_potion_that_is_bought_or_handed_on_is_not_used_up() {
    let in_fight = |line: &str| FIGHT.replace("I run behind the cart.", line);
    check(
        history,
        &[
            (
                "Wren: \"I have a healing potion left.\" | Teo: I'll take a healing potion.",
                "acquired 1 Healing Potion >Brammelow",
            ),
            (&in_fight("I take a healing potion and hand it to Oda."), ""),
            (&in_fight("I take a healing potion."), "consumed 1 Healing Potion Brammelow>"),
        ],
    );
}
