# For each occasion in vocabulary.yaml: the words that a shop files it under, the usual choices, and what does not suit it.
# This steers searches and ranking. The model's own judgement comes from the knowledge files.
occasions:
  casamento:
    search: casamento festa elegante
    favoured: [longo, floral, linho]
    unsuitable: [vestido branco, macacão branco, jeans, moletom, camiseta, regata, bermuda, chinelo, moda praia]
  noiva:
    search: casamento branco
    favoured: [branco, renda, midi]
    unsuitable: [preto, vermelho, estampado, jeans, moletom, camiseta, bermuda]
  gala:
    search: festa longo elegante
    favoured: [longo, terno, cetim, seda]
    unsuitable: [jeans, moletom, camiseta, polo, regata, bermuda, suéter, tênis, moda praia]
  festa:
    search: festa noite elegante
    favoured: [vermelho, paetê, cetim, blazer]
    unsuitable: [moletom, suéter, bermuda, chinelo, moda praia]
  jantar:
    search: jantar elegante noite
    favoured: [midi, preto, seda, blazer]
    unsuitable: [moletom, bermuda, regata, camiseta, chinelo, moda praia]
  trabalho:
    search: trabalho alfaiataria
    favoured: [blazer, alfaiataria, camisa, midi]
    unsuitable: [bermuda, moletom, regata, top, saia curta, vestido curto, chinelo, moda praia]
  praia:
    search: praia linho verão
    favoured: [linho, camisa, floral]
    unsuitable: [couro, lã, veludo, tricô, flanela, casaco, moletom, suéter, blazer preto, bota]
  passeio:
    search: casual básico
    unsuitable: [terno, paetê, moda praia]
  cerimônia:
    search: clássico elegante midi
    favoured: [midi, camisa]
    unsuitable: [bermuda, regata, top, saia curta, vestido curto, moletom, chinelo, moda praia]
  velório:
    search: preto clássico
    favoured: [preto]
    unsuitable: [amarelo, vermelho, laranja, rosa, floral, paetê, bermuda, regata, top, moda praia]
  réveillon:
    search: branco festa verão
    favoured: [branco]
    unsuitable: [preto, casaco, moletom, suéter]
  academia:
    search: academia legging camiseta
    unsuitable: [camisa, polo, blusa, suéter, sobreposição, saia, peça única, jeans, linho, alfaiataria, chino]
  inverno:
    search: inverno casaco tricô
    favoured: [casaco, lã, tricô]
    unsuitable: [linho, bermuda, regata, sandália, moda praia]
  verão:
    search: verão linho leve
    favoured: [linho, algodão, viscose]
    unsuitable: [couro, lã, veludo, flanela, casaco, moletom, suéter, bota]

# Searched beside any occasion, since few shops tag enough pieces for a whole outfit.
basics: camisa calça

# The slots that turn a main piece into an outfit.
completed_by:
  peça única: [calçado]
  parte de cima: [parte de baixo, calçado]
  parte de baixo: [parte de cima, calçado]
  sobreposição: [parte de cima, parte de baixo]

# Basic mode's opinion of a look, by its first match: what works, and one thing to change.
tips:
  estampado: A estampa já dá personalidade ao look. Eu deixaria calçado e bolsa lisos, numa das cores dela.
  jeans: O jeans é uma base fácil e casual. Eu somaria uma peça de alfaiataria para dar contraste.
  peça única: Uma peça só resolve o look com elegância. Eu somaria um cinto ou um brinco marcante.
  sobreposição: A terceira peça dá acabamento ao look. Eu dobraria as mangas para ficar mais leve.
  parte de cima: A peça de cima conduz bem o look. Eu usaria a barra por dentro para ajustar a proporção.
  tudo: É uma boa base. Eu somaria um acessório que traga um ponto de cor.

# Where it is summer all year.
warm_cities:
  [Aracaju, Belém, Boa Vista, Cuiabá, Fortaleza, João Pessoa, Macapá, Maceió, Manaus, Natal, Palmas, Porto Velho,
   Recife, Rio Branco, Rio de Janeiro, Salvador, São Luís, Teresina, Vitória]
