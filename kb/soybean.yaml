name: soybean
about: >
  Diagnoses 19 diseases and injuries of soybean from the season, the field and the plant's symptoms.
  The cases are old and from the United States: confirm a diagnosis with a plant clinic before you treat a crop.
table: ../datasets/soybean.csv
target: class

# Costs: 1 is known or seen from the row, 2 needs a lens or records, and 3 means digging, cutting or opening.
columns:
  date:
    question: In which month was the trouble seen?
    order: [april, may, june, july, august, september, october]
  plant-stand:
    question: How full is the stand of plants?
    values:
      lt-normal: thinner than normal
  precip:
    question: How much rain has there been?
    order: [lt-norm, norm, gt-norm]
    values: &against-normal
      lt-norm: below normal
      norm: normal
      gt-norm: above normal
  temp:
    question: How has the temperature been?
    order: [lt-norm, norm, gt-norm]
    values: *against-normal
  hail:
    question: Has there been hail?
  crop-hist:
    question: For how long has the field grown the same crop?
    cost: 2
    order: [diff-lst-year, same-lst-yr, same-lst-two-yrs, same-lst-sev-yrs]
    values:
      diff-lst-year: a different crop last year
      same-lst-yr: the same last year
      same-lst-two-yrs: the same for the last two years
      same-lst-sev-yrs: the same for several years
  area-damaged:
    question: Which part of the field is damaged?
    values:
      scattered: scattered patches
      low-areas: the low ground
      upper-areas: the high ground
      whole-field: all of it
  severity:
    question: How severe is the damage?
    order: [minor, pot-severe, severe]
    values:
      pot-severe: potentially severe
  seed-tmt:
    question: What was the seed treated with?
    cost: 2
  germination:
    question: What share of the seed germinated?
    cost: 2
    order: [lt-80, 80-89, 90-100]
    values:
      lt-80: under 80%
      80-89: 80 to 89%
      90-100: 90% or more
  plant-growth:
    question: Are the plants growing normally?
    values: &normal-or-not
      norm: normal
      abnorm: abnormal
  leaves:
    question: Do the leaves look normal?
    values: *normal-or-not
  leafspots-halo:
    question: Are there leaf spots, and do they have yellow halos?
    values:
      absent: no spots
      yellow-halos: spots with yellow halos
      no-yellow-halos: spots without yellow halos
  leafspots-marg:
    question: Do the leaf spots have water-soaked margins?
    values:
      w-s-marg: water-soaked margins
      no-w-s-marg: no water-soaked margins
      dna: does not apply
  leafspot-size:
    question: How big are the leaf spots?
    values:
      lt-1/8: under 1/8 inch (3 mm)
      gt-1/8: over 1/8 inch (3 mm)
      dna: does not apply
  leaf-shread:
    question: Is there shredding or holing of the leaves?
  leaf-malf:
    question: Is there any malformation of the leaves?
  leaf-mild:
    question: Is there mildew on the leaves?
    values:
      upper-surf: on the upper surface
      lower-surf: on the lower surface
  stem:
    question: Does the stem look normal?
    values: *normal-or-not
  lodging:
    question: Have plants fallen over?
  stem-cankers:
    question: Where are the cankers on the stem?
    values:
      absent: there are none
      below-soil: below the soil
      above-soil: at or just above the soil
      above-sec-nde: above the second node
  canker-lesion:
    question: What colour are the cankers?
    values:
      dk-brown-blk: dark brown or black
      dna: does not apply
  fruiting-bodies:
    question: Are there fruiting bodies (tiny dark dots) on the stem?
    cost: 2
  external-decay:
    question: Is the outside of the stem decaying?
  mycelium:
    question: Is there mycelium (threads of mould) on the stem?
    cost: 2
  int-discolor:
    question: When the stem is split, what discoloration is inside?
    cost: 3
  sclerotia:
    question: Are there sclerotia (hard black grains) in or on the stem?
    cost: 3
  fruit-pods:
    question: How are the pods?
    values:
      norm: normal
      few-present: there are few
      dna: does not apply
  fruit-spots:
    question: Are there spots on the pods?
    values:
      colored: coloured spots
      brown-w/blk-specks: brown spots with black specks
      dna: does not apply
  seed:
    question: Do the seeds look normal?
    cost: 3
    values: *normal-or-not
  mold-growth:
    question: Is there mould on the seeds?
    cost: 3
  seed-discolor:
    question: Is there discoloration of the seeds?
    cost: 3
  seed-size:
    question: How big are the seeds?
    cost: 3
    values:
      norm: normal
      lt-norm: smaller than normal
  shriveling:
    question: Is there shrivelling of the seeds?
    cost: 3
  roots:
    question: When a plant is dug up, how are its roots?
    cost: 3
    values:
      norm: normal
      galls-cysts: with galls or cysts
  class:
    values:
      2-4-d-injury:
        meaning: Injury by the herbicide 2,4-D, which twists stems and distorts leaves
        advice: Look for drift or a dirty spray tank. Keep dated photographs, and watch the new growth.
      alternarialeaf-spot:
        meaning: Alternaria leaf spot, a fungus that mostly comes late in the season
        advice: It seldom needs treatment. It is easily taken for frogeye leaf spot, so confirm it.
      anthracnose:
        meaning: Anthracnose, a fungus of stems and pods in warm, wet weather
        advice: Sow clean seed and rotate crops.
      bacterial-blight:
        meaning: Bacterial blight, with angular leaf spots after cool, wet weather
        advice: Stay out of the crop while it is wet. Fungicides do not act on it.
      bacterial-pustule:
        meaning: Bacterial pustule, with small raised spots on the leaves
        advice: It resembles soybean rust, so have it checked. Choose a resistant variety next time.
      brown-spot:
        meaning: Septoria brown spot, a fungus that starts on the lower leaves
        advice: Watch whether it climbs the plant, and rotate crops.
      brown-stem-rot:
        meaning: Brown stem rot, a soil fungus that browns the pith
        advice: Split a few more stems to confirm it. Rotate crops and choose a resistant variety.
      charcoal-rot:
        meaning: Charcoal rot, a soil fungus of hot, dry seasons
        advice: Ease drought stress where you can, and avoid sowing too densely.
      cyst-nematode:
        meaning: Soybean cyst nematode, a tiny worm that feeds on the roots
        advice: Have the soil tested. Rotate with crops that it cannot live on, and with resistant varieties.
      diaporthe-pod-&-stem-blight:
        meaning: Pod and stem blight, a fungus that spoils the seed
        advice: Harvest promptly, and do not keep the seed for sowing.
      diaporthe-stem-canker:
        meaning: Stem canker, a fungus that girdles the stem
        advice: Rotate crops and choose a resistant variety.
      downy-mildew:
        meaning: Downy mildew, with grey tufts under the leaves
        advice: It seldom costs much yield. Do not keep the seed for sowing.
      frog-eye-leaf-spot:
        meaning: Frogeye leaf spot, a fungus that makes grey spots with dark rims
        advice: Choose a resistant variety. Some strains resist fungicides, so take local advice before spraying.
      herbicide-injury:
        meaning: Injury by a herbicide
        advice: Check the spray records of this field and its neighbours, last year's too.
      phyllosticta-leaf-spot:
        meaning: Phyllosticta leaf spot, a minor fungus of the leaves
        advice: It seldom needs treatment. Rotate crops.
      phytophthora-rot:
        meaning: Phytophthora root and stem rot, a water mould of wet soil
        advice: Improve the drainage, and ask about resistant varieties and treated seed.
      powdery-mildew:
        meaning: Powdery mildew, a white coating on the leaves
        advice: Choose a resistant variety. Take local advice if it comes early and spreads.
      purple-seed-stain:
        meaning: Purple seed stain, a Cercospora fungus that colours the seed coat
        advice: Do not keep stained seed for sowing, and rotate crops.
      rhizoctonia-root-rot:
        meaning: Rhizoctonia root rot, a soil fungus that attacks young plants
        advice: Reduce stress on seedlings, and ask about treated seed for the next sowing.
