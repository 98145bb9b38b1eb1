# The few words around the vocabulary's terms that change what a shop's text says of a piece.
without: sem, não, nem, nada de, without
detail: >
  botão, botões, zíper, forro, costura, costuras, fivela, detalhe, detalhes, bordado, cordão, acabamento, sola, solado,
  ferragens, vivo, pesponto
pairing: >
  combine com, combina com, combinar com, combinam com, combinando com, usar com, use com, vai bem com, fica bem com,
  junto com, por cima de, por cima do, por cima da
filler: >
  a, o, as, os, um, uma, de, do, da, dos, das, e, ou, em, na, no, com, para, pra, que, meu, minha, muito, qualquer, cor,
  cores, tom, tons, tecido, material, estilo, roupa, roupas, peça, peças, look, coisa, coisas, tipo, modelo, essa, esse,
  ela, ele, isso, aquela, aquele
