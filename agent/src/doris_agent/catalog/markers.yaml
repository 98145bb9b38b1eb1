# The few words around the vocabulary's terms that change what a shop's text says of a piece.
without: >
  sem, não, nem, nada de, without, livre de, isento de, isenta de, não tem, não possui, não contém, não leva, não usa,
  não é, não acompanha, imitação de, imita
detail: >
  botão, botões, zíper, forro, costura, costuras, fivela, detalhe, detalhes, bordado, cordão, acabamento, sola, solado,
  ferragens, vivo, pesponto, etiqueta, metal
# From here to its end, a sentence is about other pieces: what to wear or wash with this one, or its other colours.
aside: >
  combine, combina, combinar, combinam, combinando, combinada com, combinado com, combinações com, usar com, use com,
  usada com, usado com, usá-la com, usá-lo com, use-a com, use-o com, vai bem com, fica bem com, fica ótima com,
  fica ótimo com, fica linda com, fica lindo com, perfeita com, perfeito com, ótima com, ótimo com, ideal com,
  junto com, por cima de, por cima do, por cima da, por baixo de,
  por baixo do, por baixo da, sobre um, sobre uma, aposte, coordene, acompanhar, a modelo veste, o modelo veste,
  a modelo usa, o modelo usa, também em, disponível em, disponível também, disponível nas, cores disponíveis, outras cores,
  dica, dicas, sugestão, sugestões, como usar, cuidados, lavar, lave
# A word for these may come a little after them: a "manga raglan curta" is a "manga curta".
part: manga, mangas, salto, gola, cintura, cano
filler: >
  a, o, as, os, um, uma, de, do, da, dos, das, e, ou, em, na, no, com, para, pra, que, meu, minha, muito, qualquer, cor,
  cores, tom, tons, tecido, material, estilo, roupa, roupas, peça, peças, look, coisa, coisas, tipo, modelo, essa, esse,
  ela, ele, isso, aquela, aquele
