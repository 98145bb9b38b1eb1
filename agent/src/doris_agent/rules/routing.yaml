# A route picks the model tier and what to fetch before the first model call. It never takes a tool away.
# Order: `state` rules, `keyword` rules, the fast model (if `ask_model`), then `fallback`.
#
# The first rule that holds wins. It holds when the message has all of `when`, one of `any` or `keywords`
# (if given), and none of `unless`. `keywords` are phrases; the others list signals:
#   any cue in cues.yaml, and any of `signals` in grammar.yaml
#   clothes, occasion, taste, theirs   plainly about clothes; names an occasion; states a taste; is about
#                                      another person's looks or wardrobe
#   agrees, asks_try_on                is a plain yes; asks for a try-on (or `refuses_try_on`)
#   refines, wants_another, limits     names a colour or fabric alone, or wants another or a cheaper one; wants
#                                      another; sets or lifts a budget, or rules something out
#   owned, photo, describes            names a piece of their own; has a picture; gives a colour, fabric or price
#   accepts, points, shopping          says yes to an offer; means an earlier card; a search is under way
#   care                               may speak of self-harm

intents:
  shop: {tier: smart, look_ahead: [catalog, wardrobe], about: wants clothes or an outfit}
  follow_up: {tier: smart, look_ahead: [catalog], about: refines the last request}
  pick: {tier: smart, about: asks about a card already shown}
  wardrobe: {tier: smart, look_ahead: [wardrobe], about: is about clothes they own}
  look: {tier: smart, look_ahead: [looks], about: wants an opinion on a saved look or a try-on}
  photo: {tier: smart, about: sent a picture}
  recall: {tier: smart, look_ahead: [recall], about: refers to an earlier conversation}
  memory: {tier: fast, about: states a taste or size or asks what is remembered}
  small_talk: {tier: fast, about: greets or thanks or is off topic}
  care: {tier: smart, about: speaks of harming themselves}
  open: {tier: smart, about: anything else}

state:
  - {intent: care, when: [care]}
  - {intent: pick, any: [accepts, points]}
  - {intent: follow_up, when: [shopping], any: [refines, limits], unless: [clothes, look, photo, off_topic, recall, taste]}

keyword:
  - {intent: photo, when: [photo], unless: [clothes]}
  - {intent: small_talk, when: [theirs]}
  - {intent: look, when: [look], unless: [photo]}
  - {intent: recall, when: [remembers], unless: [taste, forget]}
  - {intent: memory, any: [about_me, forget_all, favourites], unless: [clothes]}
  - {intent: wardrobe, when: [owned, clothes], unless: [pairing, occasion, shop, wear]}
  - {intent: wardrobe, when: [own_clothes], unless: [pairing, occasion, shop, something]}
  - {intent: shop, when: [clothes]}
  - {intent: memory, any: [taste, forget]}
  - {intent: small_talk, any: [greeting, thanks, praise, help, off_topic], unless: [wear, occasion]}
  - {intent: small_talk, when: [off_topic]}

ask_model: false
fallback: open
