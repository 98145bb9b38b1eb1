# What the generated shop is made of. All names are invented. It shares no table with the agent's vocabulary, so that it
# can check it.

kinds:
  - {noun: Camisa, type: TOP, is_feminine: true, price: 120, details: [Social, Manga Longa, Manga Curta, Slim, Gola Padre]}
  - {noun: Camiseta, type: TOP, is_feminine: true, price: 55, details: [Básica, Gola V, Oversized, Manga Curta, Dry]}
  - {noun: Baby Look, type: TOP, is_feminine: true, price: 45, for_women: true, details: [Básica, Gola V, Canelada]}
  - {noun: Blusa, type: TOP, is_feminine: true, price: 70, for_women: true, details: [Manga Bufante, Ciganinha, Peplum]}
  - {noun: Blusa Moletom, type: TOP, is_feminine: true, price: 110, details: [Canguru, Careca, Peluciada]}
  - {noun: Jaqueta, type: TOP, is_feminine: true, price: 220, details: [Matelassê, Bomber, Forrada, Impermeável]}
  - {noun: Blazer, type: TOP, price: 240, details: [Acinturado, Alongado, Alfaiataria, Slim]}
  - {noun: Calça, type: BOTTOM, is_feminine: true, price: 130, details: [Reta, Cargo, Cintura Alta, Jogger, Skinny]}
  - {noun: Bermuda, type: BOTTOM, is_feminine: true, price: 75, details: [Cargo, Slim, Ciclista, Com Bolsos]}
  - {noun: Saia, type: BOTTOM, is_feminine: true, price: 85, for_women: true, details: [Midi, Curta, Longa, Evasê, Godê]}
  - {noun: Vestido, type: DRESS, price: 150, for_women: true, details: [Midi, Longo, Curto, Solto, Manga Curta, Festa]}
  - {noun: Tênis, type: SHOES, price: 190, details: [Casual, Corrida, Cano Alto, Caminhada]}
  - {noun: Sandália, type: SHOES, is_feminine: true, price: 95, for_women: true,
     details: [Salto Alto, Salto Bloco Alto, Salto Baixo, Rasteira, Plataforma]}
  - {noun: Bota, type: SHOES, is_feminine: true, price: 210, details: [Cano Curto, Cano Longo, Coturno, Tratorada]}

# Each family with its shades. "o/a" marks a word with a feminine form.
colours:
  preto: [Preto/a]
  branco: [Branco/a, Off White]
  azul: [Azul, Azul Marinho, Azul Bebê]
  verde: [Verde, Verde Militar, Musgo]
  amarelo: [Amarelo/a, Mostarda]
  vermelho: [Vermelho/a, Vinho]
  rosa: [Rosa, Pink]
  bege: [Bege, Areia]
  cinza: [Cinza, Grafite]

fibres: [Algodão, Poliéster, Viscose, Linho, Poliamida]
stores: [Loja Ipê, Bazar do Cais, Ponto Sabiá, Mercadão Tucano, Casa Rosa dos Ventos, Vitrine Jatobá]
models: [Aurora, Maresia, Veredas, Itacaré, Brisa, Trilho, Cerrado, Lume, Orla, Sereno]
sales_talk: [Promoção, Premium, Lançamento, Envio Imediato, Original, Ref 2041, Moda Blogueira]
for_children: [Infantil, Juvenil, Kids, Infantil Menina, Juvenil Menino, Menina 4 a 12 Anos]

marketing:
  - Uma peça pensada para quem não abre mão de se sentir bem.
  - Nossa equipe confere cada unidade antes do envio.
  - Satisfação 100% garantida ou o seu dinheiro de volta.
  - Há mais de vinte anos vestindo o Brasil.
  - Aproveite enquanto durarem os estoques!
  - Consulte a tabela de medidas antes de comprar.
  - A primeira troca é por nossa conta.

# Each is about another piece, which has the colour.
advice:
  - Pode ser combinada com jeans e um cinto {colour}.
  - Jogue por cima um casaco {colour} e saia de casa pronta.
  - "Dica: um lenço {colour} fecha a produção."
  - Na foto, a modelo veste um chapéu {colour}.

lacks: ["Não contém {fibre}.", "Produto livre de {fibre}.", "Feito sem {fibre}."]
