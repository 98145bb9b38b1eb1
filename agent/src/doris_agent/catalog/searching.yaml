# Words that bring other products to the top of a search, when added to it. The search counts shared words, so the words
# of one group seldom meet in one title: a title that had two of them would outrank the piece asked for.

cheap:
  - básico básica simples liso lisa
  - promoção oferta barato barata liquidação
dear:
  - premium luxo legítimo oficial
  - couro seda linho lã alfaiataria
any:
  - preto preta marrom cinza bege nude
  - branco branca azul verde rosa vermelho vermelha
  - algodão viscose malha sarja jeans tactel poliéster
  - casual social esportivo esportiva praia festa
  - estampa estampado estampada listrado listrada xadrez floral
  - curto curta midi longo longa
  - leve confortável conforto macio

# What to ask for when no piece is named, as for a store's whole range.
range:
  - camisa polo
  - camiseta regata top cropped
  - blusa suéter tricô moletom
  - calça legging
  - vestido macacão
  - saia bermuda short
  - jaqueta blazer casaco colete trench cardigã
  - tênis sandália sapato bota bolsa

# Words of a title that bring up nothing in particular.
untelling: [para, adulto, adultos, tamanho]
