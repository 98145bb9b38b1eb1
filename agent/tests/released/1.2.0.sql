BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0003');
CREATE TABLE conversation (
	id VARCHAR NOT NULL, 
	user_id VARCHAR NOT NULL, 
	busy_until FLOAT NOT NULL, lease VARCHAR, state VARCHAR, last_turn INTEGER, 
	PRIMARY KEY (id)
);
INSERT INTO "conversation" VALUES('wedding','u_lia',0.0,NULL,'{"avoid":["vestido branco"],"notes":["casamento: a noiva proibiu vestido branco"],"cards":{"s20":{"id":"s20","kind":"product","name":"Saia midi plissada preta","description":"Cós embutido, rodada até a canela. Atende do 36 ao 50.","price":"215.00","store":"Rua Aurora","url":"https://vitrine.example/s20","cut":"feminino"}},"on_screen":["s20"],"focus":"s20","left_out":[{"id":"s23","kind":"product","name":"Vestido midi branco de laise","description":"Alças largas e forro de algodão.","price":"335.00","store":"Rua Aurora","url":"https://vitrine.example/s23","cut":"feminino"},{"id":"s09","kind":"product","name":"Polo branca de piquet","description":"Corte reto, com dois botões.","price":"145.00","store":"Casa Jangada","url":"https://vitrine.example/s09","cut":"masculino"}]}',1);
INSERT INTO "conversation" VALUES('released','u_lia',0.0,NULL,'{"budget":{"ceiling":"1000.00"},"budget_set_by":"Comprei essa. Tem jaqueta? Pode ser até 1000","avoid":["vestido branco"],"notes":["casamento: a noiva proibiu vestido branco"],"figures":["300.00","1000.00"],"cards":{"s20":{"id":"s20","kind":"product","name":"Saia midi plissada preta","description":"Cós embutido, rodada até a canela. Atende do 36 ao 50.","price":"215.00","store":"Rua Aurora","url":"https://vitrine.example/s20","cut":"feminino"},"s01":{"id":"s01","kind":"product","name":"Camisa de linho branca","description":"Linho lavado, gola macia e botões de madrepérola.","price":"269.00","store":"Fio da Serra","url":"https://vitrine.example/s01"},"s11":{"id":"s11","kind":"product","name":"Jaqueta de couro preta","description":"Couro macio com zíper prateado e forro de cetim.","price":"940.00","store":"Rua Aurora","url":"https://vitrine.example/s11"}},"on_screen":["s11"],"focus":"s11","try_ons":{"s01":"t_537439c4"},"resumed":["wedding"],"priced_earlier":["s23","s09","s20"]}',4);
CREATE TABLE fact (
	user_id VARCHAR NOT NULL, 
	subject VARCHAR NOT NULL, 
	kind VARCHAR NOT NULL, 
	value VARCHAR NOT NULL, 
	stance VARCHAR NOT NULL, 
	quote VARCHAR NOT NULL, 
	updated_at DATETIME NOT NULL, about VARCHAR, day DATE, items VARCHAR, month VARCHAR, 
	PRIMARY KEY (user_id, subject)
);
INSERT INTO "fact" VALUES('u_lia','taste:amarelo','taste','amarelo','dislike','Odeio amarelo','2026-12-29 01:36:46.924610','',NULL,'[]',NULL);
INSERT INTO "fact" VALUES('u_lia','size','size','M','is','visto M','2026-12-29 01:36:46.924611','',NULL,'[]',NULL);
INSERT INTO "fact" VALUES('u_lia','mae|size','size','G','is','Minha mãe veste G','2026-12-29 01:36:46.924612','mãe',NULL,'[]',NULL);
INSERT INTO "fact" VALUES('u_lia','note:formatura2027-01-09','note','formatura','is','formatura dia 9','2026-12-29 01:36:46.924613','','2027-01-09','[]',NULL);
INSERT INTO "fact" VALUES('u_lia','note:viagem a lisboa2027-03','note','viagem a Lisboa','is','viagem a Lisboa em março','2026-12-29 01:36:46.924614','',NULL,'[]','2027-03');
INSERT INTO "fact" VALUES('u_lia','bought:s01','bought','camisa','is','Comprei essa','2026-12-29 01:36:47.175258','',NULL,'[{"id":"s01","kind":"product","name":"Camisa de linho branca","description":"Linho lavado, gola macia e botões de madrepérola.","price":"269.00","store":"Fio da Serra","url":"https://vitrine.example/s01"}]',NULL);
CREATE TABLE spending (
	day DATE NOT NULL, 
	payer VARCHAR NOT NULL, 
	model VARCHAR NOT NULL, 
	dollars FLOAT NOT NULL, 
	PRIMARY KEY (day, payer, model)
);
INSERT INTO "spending" VALUES('2026-12-28','','openrouter:openai/gpt-6-luna',0.0020767);
INSERT INTO "spending" VALUES('2026-12-28','f46f9ffbb53cb31e063540cc805f71d7','',0.0020767);
CREATE TABLE tombstone (
	digest VARCHAR NOT NULL, 
	removed_at FLOAT NOT NULL, 
	removed_by VARCHAR NOT NULL, 
	PRIMARY KEY (digest)
);
CREATE TABLE turn (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	conversation_id VARCHAR NOT NULL, 
	user_id VARCHAR NOT NULL, 
	created_at DATETIME NOT NULL, 
	message VARCHAR NOT NULL, 
	answer VARCHAR NOT NULL, 
	cards VARCHAR NOT NULL, 
	ledger VARCHAR NOT NULL, 
	transcript VARCHAR NOT NULL, 
	embedding BLOB, 
	embedding_model VARCHAR
, brief VARCHAR, displaced_facts VARCHAR, incidents VARCHAR, outcome VARCHAR, first_word_seconds FLOAT, seconds FLOAT);
INSERT INTO "turn" VALUES(1,'wedding','u_lia','2026-12-29 01:36:46.463160','Tenho um casamento, e a noiva proibiu vestido branco. Tem saia?','Tenho uma midi preta, por R$ 215,00.','[{"item":{"id":"s20","kind":"product","name":"Saia midi plissada preta","description":"Cós embutido, rodada até a canela. Atende do 36 ao 50.","price":"215.00","store":"Rua Aurora","url":"https://vitrine.example/s20","cut":"feminino"}}]','{}','[{"parts":[{"tool_name":"reply","args":"{\"try_on\": [], \"show\": [\"s20\"], \"text\": \"Tenho uma midi preta, por R$ 215,00.\"}","tool_call_id":"call_ccedcef9","tool_kind":"output","part_kind":"tool-call"}],"usage":{"input_tokens":2652,"cache_write_tokens":0,"cache_write_1h_tokens":0,"cache_read_tokens":0,"output_tokens":23,"output_reasoning_tokens":0,"input_audio_tokens":0,"cache_audio_read_tokens":0,"output_audio_tokens":0,"audio_seconds":0.0,"details":{},"cost":"0.00027670000000000006"},"model_name":"scripted","model_id":"openrouter:openai/gpt-6-luna","timestamp":"2026-12-29T01:36:46.817641Z","request_timestamp":"2026-12-29T01:36:46.788928Z","duration":"PT0.029793S","kind":"response","provider_name":"openrouter","provider_url":"http://127.0.0.1:45553/","provider_details":{"timestamp":"1970-01-01T00:00:01Z","cost":0.00027670000000000006,"finish_reason":"tool_calls","downstream_provider":"Local"},"provider_response_id":"gen-1","finish_reason":"tool_call","run_id":"01a2bf71-5ab1-723e-a9d0-58f52ccb17a6","conversation_id":"wedding","state":"complete"}]',NULL,NULL,'{"budget":"same","avoid":["vestido branco"],"notes":["casamento: a noiva proibiu vestido branco"]}','[]','[]','openrouter:openai/gpt-6-luna',3.80893072999697324121e-01,3.85691347999909339705e-01);
INSERT INTO "turn" VALUES(2,'released','u_lia','2026-12-29 01:36:46.924610','Voltando ao casamento. Odeio amarelo e visto M. Minha mãe veste G. Guarda: formatura dia 9, e viagem a Lisboa em março','Certo.','[]','{}','[{"parts":[{"tool_name":"reply","args":"{\"try_on\": [], \"show\": [], \"text\": \"Certo.\"}","tool_call_id":"call_b277d02d","tool_kind":"output","part_kind":"tool-call"}],"usage":{"input_tokens":2857,"cache_write_tokens":0,"cache_write_1h_tokens":0,"cache_read_tokens":0,"output_tokens":13,"output_reasoning_tokens":0,"input_audio_tokens":0,"cache_audio_read_tokens":0,"output_audio_tokens":0,"audio_seconds":0.0,"details":{},"cost":"0.0002922"},"model_name":"scripted","model_id":"openrouter:openai/gpt-6-luna","timestamp":"2026-12-29T01:36:47.053596Z","request_timestamp":"2026-12-29T01:36:47.048720Z","duration":"PT0.00566S","kind":"response","provider_name":"openrouter","provider_url":"http://127.0.0.1:45553/","provider_details":{"timestamp":"1970-01-01T00:00:01Z","cost":0.0002922,"finish_reason":"tool_calls","downstream_provider":"Local"},"provider_response_id":"gen-1","finish_reason":"tool_call","run_id":"01a2bf71-5bb7-73a2-858b-7002f3077189","conversation_id":"released","state":"complete"}]',NULL,NULL,'{"budget":"same","memory":[{"kind":"taste","value":"amarelo","stance":"dislike","quote":"Odeio amarelo"},{"kind":"size","value":"M","quote":"visto M"},{"kind":"size","value":"G","quote":"Minha mãe veste G","about":"mãe"},{"kind":"note","value":"formatura","quote":"formatura dia 9","day":"2027-01-09"},{"kind":"note","value":"viagem a Lisboa","quote":"viagem a Lisboa em março","day":"2027-03"}],"resumes":1}','[]','[]','openrouter:openai/gpt-6-luna',1.51587281000047369161e-01,1.5399832599996443605e-01);
INSERT INTO "turn" VALUES(3,'released','u_lia','2026-12-29 01:36:47.084485','Me acha uma camisa de linho branca até 300','Esta é leve, por R$ 269,00.','[{"item":{"id":"s01","kind":"product","name":"Camisa de linho branca","description":"Linho lavado, gola macia e botões de madrepérola.","price":"269.00","store":"Fio da Serra","url":"https://vitrine.example/s01"}},{"item":{"id":"s01","kind":"product","name":"Camisa de linho branca","description":"Linho lavado, gola macia e botões de madrepérola.","price":"269.00","store":"Fio da Serra","url":"https://vitrine.example/s01"},"tryon_id":"t_537439c4"}]','{}','[{"parts":[{"tool_name":"reply","args":"{\"try_on\": [\"s01\"], \"show\": [], \"text\": \"Esta é leve, por R$ 269,00.\"}","tool_call_id":"call_9ab7dbaf","tool_kind":"output","part_kind":"tool-call"}],"usage":{"input_tokens":2967,"cache_write_tokens":0,"cache_write_1h_tokens":0,"cache_read_tokens":0,"output_tokens":21,"output_reasoning_tokens":0,"input_audio_tokens":0,"cache_audio_read_tokens":0,"output_audio_tokens":0,"audio_seconds":0.0,"details":{},"cost":"0.0003072"},"model_name":"scripted","model_id":"openrouter:openai/gpt-6-luna","timestamp":"2026-12-29T01:36:47.125307Z","request_timestamp":"2026-12-29T01:36:47.120329Z","duration":"PT0.005696S","kind":"response","provider_name":"openrouter","provider_url":"http://127.0.0.1:45553/","provider_details":{"timestamp":"1970-01-01T00:00:01Z","cost":0.0003072,"finish_reason":"tool_calls","downstream_provider":"Local"},"provider_response_id":"gen-1","finish_reason":"tool_call","run_id":"01a2bf71-5c01-7154-bda6-24369da0dc71","conversation_id":"released","state":"complete"}]',NULL,NULL,'{"budget":"piece","amount":"300","wants_try_on":true}','[]','[]','openrouter:openai/gpt-6-luna',5.1978557999973418191e-02,8.50791449997814197558e-02);
INSERT INTO "turn" VALUES(4,'released','u_lia','2026-12-29 01:36:47.175258','Comprei essa. Tem jaqueta? Pode ser até 1000','Tenho uma de couro, por R$ 940,00. Quer provar?','[{"item":{"id":"s11","kind":"product","name":"Jaqueta de couro preta","description":"Couro macio com zíper prateado e forro de cetim.","price":"940.00","store":"Rua Aurora","url":"https://vitrine.example/s11"}}]','{}','[{"parts":[{"tool_name":"reply","args":"{\"try_on\": [], \"show\": [\"s11\"], \"text\": \"Tenho uma de couro, por R$ 940,00. Quer provar?\"}","tool_call_id":"call_98d681ff","tool_kind":"output","part_kind":"tool-call"}],"usage":{"input_tokens":2621,"cache_write_tokens":0,"cache_write_1h_tokens":0,"cache_read_tokens":0,"output_tokens":26,"output_reasoning_tokens":0,"input_audio_tokens":0,"cache_audio_read_tokens":0,"output_audio_tokens":0,"audio_seconds":0.0,"details":{},"cost":"0.0002751"},"model_name":"scripted","model_id":"openrouter:openai/gpt-6-luna","timestamp":"2026-12-29T01:36:47.221308Z","request_timestamp":"2026-12-29T01:36:47.216212Z","duration":"PT0.00581S","kind":"response","provider_name":"openrouter","provider_url":"http://127.0.0.1:45553/","provider_details":{"timestamp":"1970-01-01T00:00:01Z","cost":0.0002751,"finish_reason":"tool_calls","downstream_provider":"Local"},"provider_response_id":"gen-1","finish_reason":"tool_call","run_id":"01a2bf71-5c60-72fb-a207-fe07e4433e8c","conversation_id":"released","state":"complete"}]',NULL,NULL,'{"budget":"piece","amount":"1000","memory":[{"kind":"bought","value":"camisa","quote":"Comprei essa","cards":[1]}]}','[]','[]','openrouter:openai/gpt-6-luna',6.07250780003596446476e-02,6.5532951000022876542e-02);
CREATE TABLE waiting (
	token VARCHAR NOT NULL, 
	conversation_id VARCHAR NOT NULL, 
	sent_at FLOAT NOT NULL, 
	lapses_at FLOAT NOT NULL, 
	PRIMARY KEY (token)
);
CREATE INDEX ix_conversation_user_id ON conversation (user_id);
CREATE INDEX ix_turn_conversation_id ON turn (conversation_id);
CREATE INDEX ix_turn_user_id ON turn (user_id);
CREATE INDEX ix_turn_created_at ON turn (created_at);
CREATE INDEX ix_conversation_recent ON conversation (user_id, last_turn);
CREATE INDEX ix_waiting_conversation_id ON waiting (conversation_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('turn',4);
COMMIT;
