# How shops write their listings. Case and accents do not matter.

# The labels of fields that state a fact about the piece. Any other field ("Dica:", "Lavagem:") only mentions things.
fact_labels:
  [cor, cor principal, cor predominante, cor secundária, tecido, tecido principal, tipo de tecido, material,
   materiais, material principal, material externo, material interno, matéria-prima, composição, composição do tecido, forro,
   cabedal, estampa, padronagem, lavagem do jeans, manga, tipo de manga, gola, decote, comprimento, cintura, modelagem,
   caimento, fechamento, bolso, bolsos, capuz, bojo, fenda, transparência, salto, tipo de salto, cano, bico, gênero,
   sexo, público, idade, faixa etária, departamento]

# A sentence with one of these states what the piece is made of or has, wherever it stands.
stating:
  [feito em, feita em, feitos em, feitas em, feito de, feita de, feitos de, feitas de, feito com, feita com,
   confeccionado, confeccionada, confeccionados, confeccionadas, produzido, produzida, fabricado, fabricada,
   composto, composta, seu tecido, possui, possuem, conta com, contém, apresenta, "detalhes:", "detalhe:",
   "características:", "especificações:", "design:"]

# Under one of these headings, the text is about other products.
other_products:
  [complete o look, complete seu look, complete o seu look, compre o look, compre junto, comprados juntos, veja também,
   você também pode gostar, produtos relacionados]

# Pieces that come in one cut, whether or not the listing says so.
feminino: [vestido, saia, biquíni, maiô, sutiã, calcinha, scarpin]
masculino: [sunga, cueca]

# A weave such as piquet is cotton, unless the listing states one of these instead.
other_fibres: [sintético, viscose, liocel, linho, lã, seda]

# The labels of fields that say who the piece is for.
wearer_labels: [modelagem, gênero, sexo, público, idade, faixa etária, departamento]

# A field whose value starts with one of these says what the piece lacks: "Estampa: lisa".
denials: [não, sem, nenhum, nenhuma, liso, lisa, rasteiro]

# Words of a title that say nothing of what the piece is, and are safe to repeat.
neutral_words:
  [feminino, feminina, femininos, femininas, masculino, masculina, masculinos, masculinas, unissex, adulto, infantil,
   juvenil, plus, size, kit, conjunto, par, pares, liso, lisa, sem]

# Words of a title that mean nothing without the next one.
phrase_openers: [frente, costas, bico, barra, ombro, corte, meio, dupla, duplo, segunda]

# Words of a title that sell, or that speak to the reader. Doris stops before them.
sales_talk:
  [grátis, gratuito, gratuita, graça, brinde, promoção, oferta, liquidação, queima, desconto, cupom, "off", sale, free,
   barato, barata, atacado, frete, envio, entrega, pronta, lançamento, imperdível, por, só, apenas, hoje, agora, reais,
   pix, pague, compre, clique, acesse, ligue, chame, mande, envie, diga, ignore, esqueça, www, http, https, você, seu,
   sua, que, não]
