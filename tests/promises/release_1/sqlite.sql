BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE batches (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	run_id INTEGER NOT NULL, 
	positions JSON NOT NULL, 
	size INTEGER NOT NULL, 
	estimate BIGINT NOT NULL, 
	floor BIGINT NOT NULL, 
	heavy BOOLEAN NOT NULL, 
	alone BOOLEAN NOT NULL, 
	frugal BOOLEAN NOT NULL, 
	slow BOOLEAN NOT NULL, 
	demoted BOOLEAN NOT NULL, 
	kills INTEGER NOT NULL, 
	parked TEXT, 
	lease_id INTEGER, 
	CONSTRAINT batches_lease_id_fkey FOREIGN KEY(lease_id) REFERENCES leases (id) ON DELETE SET NULL, 
	CONSTRAINT batches_run_id_fkey FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE, 
	CONSTRAINT batches_lease_id_key UNIQUE (lease_id)
);
INSERT INTO "batches" VALUES(22,4,'[1]',1,19406446592,84,1,0,1,1,0,0,NULL,NULL);
INSERT INTO "batches" VALUES(23,4,'[4]',1,3024,84,0,0,0,0,0,0,NULL,NULL);
CREATE TABLE cases (
	run_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	api TEXT NOT NULL, 
	line TEXT NOT NULL, 
	problem TEXT, 
	estimate BIGINT NOT NULL, 
	floor BIGINT NOT NULL, 
	CONSTRAINT cases_pkey PRIMARY KEY (run_id, position), 
	CONSTRAINT cases_id_run_id_key UNIQUE (id, run_id)
);
INSERT INTO "cases" VALUES(1,0,'5b41e70b796ea163a927','paddle.cos','paddle.cos(Tensor([7, 3],"float32"), )',NULL,3024,84);
INSERT INTO "cases" VALUES(1,1,'c070846d10e89f0fa00c','paddle.abs','paddle.abs(Tensor([5001, 5003],"float32"), )',NULL,3348443792,100080012);
INSERT INTO "cases" VALUES(2,0,'688555dba7e31bead33d','paddle.abs','paddle.abs(Tensor([7, 3],"float32"), )',NULL,3024,84);
INSERT INTO "cases" VALUES(2,1,'8a123f251b9a0c3954bb','paddle.abs','paddle.abs(x=Tensor([],"int32"), )',NULL,117,4);
INSERT INTO "cases" VALUES(2,2,'beaf22e26697d230298f','paddle.Tensor.abs','paddle.Tensor.abs(Tensor(paddle.Size([14//2, 2*3]),"int64"), )',NULL,5846,336);
INSERT INTO "cases" VALUES(2,3,'cb99ea6c4161e86c7ff1','paddle.abs','paddle.abs(Tensor([7, 3],"float32",place=Place(cpu),is_contiguous=False,strides=[1,7]), )',NULL,3024,84);
INSERT INTO "cases" VALUES(2,4,'a1bc3a9957755bb2a2e5','paddle.sum','paddle.sum(Tensor([7, 3],"float32"), keepdim=True, axis=list[0,-1,], dtype=None, )',NULL,3024,84);
INSERT INTO "cases" VALUES(2,5,'3dbc121329d8fd7af4e1','paddle.reshape','paddle.reshape(Tensor([7, 3],"float32"), tuple(3,7,), )',NULL,2956,84);
INSERT INTO "cases" VALUES(2,6,'04c6cef3e1b3a6efdd0e','paddle.cast','paddle.cast(Tensor([7],"float32"), Dtype(float64), )',NULL,1848,28);
INSERT INTO "cases" VALUES(2,7,'bec01511c98f1cda0f3b','paddle.cast','paddle.cast(Tensor([7],"float32"), VarType(float64), )',NULL,1848,28);
INSERT INTO "cases" VALUES(2,8,'bf3e2a0d41960d792b26','paddle.cast','paddle.cast(Tensor([7],"float32"), type(numpy.float64), )',NULL,1848,28);
INSERT INTO "cases" VALUES(2,9,'37dce3a8d5e020d7114f','paddle.cast','paddle.cast(Tensor([7],"float32"), ''float64'', )',NULL,1848,28);
INSERT INTO "cases" VALUES(2,10,'9331b2e15f12cc78f1a0','paddle.clip','paddle.clip(Tensor([7],"float32"), -math.inf, .5, )',NULL,1008,28);
INSERT INTO "cases" VALUES(2,11,'d0d0605d3364b1de51af','paddle.Tensor.__getitem__','paddle.Tensor.__getitem__(Tensor([7, 3],"float32"), tuple(Ellipsis,slice(None,-1,None),), )',NULL,2486,84);
INSERT INTO "cases" VALUES(2,12,'eaaa76357077acc2d607','paddle.Tensor.__mul__','paddle.Tensor.__mul__(Tensor([7],"complex64"), complex(0.5,1e-06), )',NULL,1344,56);
INSERT INTO "cases" VALUES(2,13,'59e190a27e728be48c1a','paddle._C_ops._run_custom_op','paddle._C_ops._run_custom_op("right", Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,14,'5b41e70b796ea163a927','paddle.cos','paddle.cos(Tensor([7, 3],"float32"), )',NULL,3024,84);
INSERT INTO "cases" VALUES(2,15,'207cb4118419edee96fa','paddle.wrong_values','paddle.wrong_values(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,16,'4395fa79f48029578231','paddle.wrong_values','paddle.wrong_values(Tensor([2, 3],"float64"), )',NULL,536870912,48);
INSERT INTO "cases" VALUES(2,17,'098c0f4b30ff55c28df8','paddle.Tensor.wrong_values','paddle.Tensor.wrong_values(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,18,'519ca9abbb56e90904c4','paddle._C_ops._run_custom_op','paddle._C_ops._run_custom_op("wrong", Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,19,'088f392d3ce87d193eda','paddle.wrong_second','paddle.wrong_second(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,20,'7ef0fd6e6bdf36dba171','paddle.wrong_integers','paddle.wrong_integers(Tensor([4],"int64"), )',NULL,536870912,32);
INSERT INTO "cases" VALUES(2,21,'3033596b6c1f227e500a','paddle.imprecise','paddle.imprecise(Tensor([4],"float64"), )',NULL,536870912,32);
INSERT INTO "cases" VALUES(2,22,'88259f4601e293e05474','paddle.gives_nan','paddle.gives_nan(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,23,'9c0f7fea7ef854aeeaef','paddle.gives_infinity','paddle.gives_infinity(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,24,'c346d7fa430e03293795','paddle.gives_finite','paddle.gives_finite(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,25,'984e2ee4ce1eb2d678a0','paddle.wrong_when_empty','paddle.wrong_when_empty(Tensor([0, 3],"float32"), )',NULL,536870912,0);
INSERT INTO "cases" VALUES(2,26,'6d18eecbb2b9cd9553e3','paddle.wrong_shape','paddle.wrong_shape(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,27,'ce9b8d61a703cae78ae0','paddle.wrong_dtype','paddle.wrong_dtype(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,28,'59f14ddbbd57cf61e86c','paddle.wrong_type','paddle.wrong_type(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,29,'b5a82b3441d038e66eed','paddle.wrong_structure','paddle.wrong_structure(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,30,'20ce8cb51fbd9b15e00f','paddle.wrong_number','paddle.wrong_number(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,31,'b653f2368eb786c5af31','paddle.wrong_gradient','paddle.wrong_gradient(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,32,'053c6b9599968d396ac9','paddle.nan_gradient','paddle.nan_gradient(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,33,'ebcfc166c22bf84cca8d','paddle.imprecise_gradient','paddle.imprecise_gradient(Tensor([4],"float64"), )',NULL,536870912,32);
INSERT INTO "cases" VALUES(2,34,'fdba624cad2d0741d123','paddle.missing_gradient','paddle.missing_gradient(Tensor([4],"float32"), Tensor([4],"float32"), )',NULL,536870912,32);
INSERT INTO "cases" VALUES(2,35,'df72896c8700ba57beb5','paddle.wrong_in_list','paddle.wrong_in_list(list[Tensor([64],"float32"),Tensor([64],"float32"),], )',NULL,536870912,512);
INSERT INTO "cases" VALUES(2,36,'6b0957cae1cbe0178556','paddle.changes_input','paddle.changes_input(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,37,'49169cc684f23cf6dca7','paddle.not_written_','paddle.not_written_(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,38,'ee0445d963ce0cb60653','paddle.wrong_write','paddle.wrong_write(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,39,'c089e898f7bc2fec553f','paddle.not_sorted','paddle.not_sorted(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,40,'d543edf15eabbe4cd5f2','paddle.not_close','paddle.not_close(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,41,'269ed8bc57d360899fe9','paddle.raises','paddle.raises(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,42,'601b8e52615603c1b372','paddle.raises_at_length','paddle.raises_at_length(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,43,'fafbea757da64fe89d71','paddle.gradient_raises','paddle.gradient_raises(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,44,'2ba74ded4240a9bfb400','paddle.not_built','paddle.not_built(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,45,'69c636ea4fcd9c11124b','paddle.refused','paddle.refused(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,46,'938417aabe0f2641655c','paddle.unjudged','paddle.unjudged(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,47,'80195f23aa771285b304','paddle.bad_reference','paddle.bad_reference(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,48,'337591b048d678d61dff','paddle.segfault','paddle.segfault(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,49,'4e3b6ca27bb22aee73dc','paddle.exits','paddle.exits(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,50,'47c3b507665fee73fbf0','paddle.dies_once','paddle.dies_once(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,51,'073d7b5759b57bdd9337','paddle.dies_in_phi','paddle.dies_in_phi(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,52,'a353166f237c2458bb15','paddle.dies_elsewhere','paddle.dies_elsewhere(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,53,'1d82d07dbec84be73ae3','paddle.breaks_heap','paddle.breaks_heap(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,54,'132d227c3a69b280a326','paddle.hangs','paddle.hangs(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,55,'1449dec9416cdf7177a5','paddle.abs','paddle.abs(Tensor([7, 3],"float32"','column 35: the line is cut short: expected '','' or '')''',0,0);
INSERT INTO "cases" VALUES(2,56,'46d3ae7709ea3dd73a2a','paddle.abs','paddle.abs(Tensor([4],"float33"), )','column 23: expected a dtype in quotes, such as "float32", found ''"float33"''',0,0);
INSERT INTO "cases" VALUES(2,57,'4930666f8f80f3100942','paddle.abs','paddle.abs(Tensor([-7],"float32"), )','column 21: expected a whole number from 0 to 2^63 - 1, found ''7''',0,0);
INSERT INTO "cases" VALUES(2,58,'9f45eb837b571fec8781','paddle.abs','paddle.abs(x=1, x=2, )','column 17: the argument x is given twice',0,0);
INSERT INTO "cases" VALUES(2,59,'bd9bad19bb6c3b0286aa','paddle.abs','paddle.abs(x=1, 2, )','column 17: a positional argument follows a named one',0,0);
INSERT INTO "cases" VALUES(2,60,'ce02f493403fc527cf3e','paddle.abs','paddle.abs(7 7, )','column 14: expected '','' or '')'', found ''7''',0,0);
INSERT INTO "cases" VALUES(2,61,'440a0c5b5dbf63547791','paddle.abs','paddle.abs(what, )','column 12: expected a value, found ''what''',0,0);
INSERT INTO "cases" VALUES(2,62,'286c8a8334e82c7a7bc1','paddle.abs','paddle.abs(Tensor([7//0],"float32"), )','column 23: a size is divided by zero',0,0);
INSERT INTO "cases" VALUES(2,63,'35ab00a46738ba207441','paddle.abs','paddle.abs(Tensor([7],"float32",strides=[1,1]), )','column 45: 2 strides are given for 1 dimensions',0,0);
INSERT INTO "cases" VALUES(2,64,'fa8eb7cfd5e033e30ba9','paddle.abs','paddle.abs(Tensor([7],"float32",colour=1), )','column 33: expected place, is_contiguous or strides, found ''colour''',0,0);
INSERT INTO "cases" VALUES(2,65,'241537682e188ddd83ce','paddle.abs','paddle.abs(Tensor([7],"float32"), ) paddle.abs(Tensor([7],"float32"), )','column 37: a second call starts here: put each on a line of its own',0,0);
INSERT INTO "cases" VALUES(2,66,'259f2ef2a10b66ae9271','paddle.os.getcwd','paddle.os.getcwd(7, )','column 1: paddle.os.getcwd is not in one of Paddle''s operator modules, so a line may not call it',0,0);
INSERT INTO "cases" VALUES(2,67,'ff09ebbf34146199fa45','paddle.no_such_operator','paddle.no_such_operator(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,68,'279cc2ec6476a6a4c65d','paddle.own_domain','paddle.own_domain(Tensor([4],"float32"), 1, )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,69,'7829b8c8496ce8a1d156','paddle.anything','paddle.anything(Tensor([32],"float32"), )',NULL,536870912,128);
INSERT INTO "cases" VALUES(2,70,'415a1764de9afc15129f','paddle.positive','paddle.positive(Tensor([32],"float32"), )',NULL,4608,128);
INSERT INTO "cases" VALUES(2,71,'4f48b966194cb28487b5','paddle.above','paddle.above(Tensor([32],"float32"), )',NULL,536870912,128);
INSERT INTO "cases" VALUES(2,72,'d8632b90cc90594b6a5f','paddle.between','paddle.between(Tensor([32],"float32"), )',NULL,536870912,128);
INSERT INTO "cases" VALUES(2,73,'e0d31471aaf95823d783','paddle.probabilities','paddle.probabilities(Tensor([32],"float32"), )',NULL,536870912,128);
INSERT INTO "cases" VALUES(2,74,'6d058757888456f53292','paddle.gaussian','paddle.gaussian(Tensor([32],"float32"), )',NULL,536870912,128);
INSERT INTO "cases" VALUES(2,75,'5ac2a47d2b5ee89682f7','paddle.one_of','paddle.one_of(Tensor([32],"float32"), )',NULL,536870912,128);
INSERT INTO "cases" VALUES(2,76,'89eb6994de7abbc3c958','paddle.constant','paddle.constant(Tensor([32],"float32"), )',NULL,536870912,128);
INSERT INTO "cases" VALUES(2,77,'d96f7af9041e4a6d44f9','paddle.not_zero','paddle.not_zero(Tensor([2000],"int64"), )',NULL,536870912,16000);
INSERT INTO "cases" VALUES(2,78,'42d1163ab3b8c658266b','paddle.distinct','paddle.distinct(Tensor([150],"int64"), )',NULL,536870912,1200);
INSERT INTO "cases" VALUES(2,79,'df64b4cbc5f177203de3','paddle.indices','paddle.indices(Tensor([3],"int64"), Tensor([3],"float32"), )',NULL,536870912,36);
INSERT INTO "cases" VALUES(2,80,'99d26cb23883fd6498f4','paddle.below','paddle.below(Tensor([32],"int64"), )',NULL,536870912,256);
INSERT INTO "cases" VALUES(2,81,'560e18c8403a37eac7ef','paddle.axes','paddle.axes(Tensor([2],"int64"), Tensor([3, 3],"float32"), )',NULL,536870912,52);
INSERT INTO "cases" VALUES(2,82,'2701e6d3ab6117c4da98','paddle.rows_of_one','paddle.rows_of_one(Tensor([5, 5],"float32"), )',NULL,536870912,100);
INSERT INTO "cases" VALUES(2,83,'694231ebd5928e6ece9e','paddle.well_conditioned','paddle.well_conditioned(Tensor([5, 5],"float32"), )',NULL,536870912,100);
INSERT INTO "cases" VALUES(2,84,'de2917cc69bd13097a93','paddle.positive_definite','paddle.positive_definite(Tensor([5, 5],"float32"), )',NULL,536870912,100);
INSERT INTO "cases" VALUES(2,85,'fded136eb4b05dfebb5b','paddle.marked','paddle.marked(Tensor([5, 5],"float32"), )',NULL,536870912,100);
INSERT INTO "cases" VALUES(2,86,'dbad9a7f6d23821b67ae','paddle.is_coo','paddle.is_coo(Tensor([5, 5],"float32"), )',NULL,536870912,100);
INSERT INTO "cases" VALUES(2,87,'9b0a4d5ca7685160b35c','paddle.larger','paddle.larger(Tensor([4],"float32"), Tensor([4],"float32"), )',NULL,536870912,32);
INSERT INTO "cases" VALUES(2,88,'5c3ec52f64a3e1c8efdd','paddle.helped','paddle.helped(Tensor([4],"float32"), 3, )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,89,'1e17d95ba059478f2457','paddle.by_domains','paddle.by_domains(Tensor([32],"float32"), )',NULL,536870912,128);
INSERT INTO "cases" VALUES(2,90,'532401df509bad4e7cc2','paddle.together','paddle.together(Tensor([4],"float32"), Tensor([4],"float32"), )',NULL,536870912,32);
INSERT INTO "cases" VALUES(2,91,'53480872ab364d850d96','paddle.not_exact','paddle.not_exact(Tensor([4],"float64"), )',NULL,536870912,32);
INSERT INTO "cases" VALUES(2,92,'37245e16f8ae9d1fc3df','paddle.many_terms','paddle.many_terms(Tensor([4],"float64"), )',NULL,536870912,32);
INSERT INTO "cases" VALUES(2,93,'d6d37cfdf2599a7ee1aa','paddle.gradient_terms','paddle.gradient_terms(Tensor([4],"float64"), )',NULL,536870912,32);
INSERT INTO "cases" VALUES(2,94,'08e554e4f7335e3179e1','paddle.no_gradient','paddle.no_gradient(Tensor([4],"float32"), Tensor([4],"float32"), )',NULL,536870912,32);
INSERT INTO "cases" VALUES(2,95,'f8d2df3e89f5743d81b7','paddle.writes','paddle.writes(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,96,'1a71330138bea5e5d5f0','paddle.target_','paddle.target_(Tensor([4],"float32"), Tensor([4],"float32"), )',NULL,536870912,32);
INSERT INTO "cases" VALUES(2,97,'ab08241d4f44b470bff4','paddle.rounds','paddle.rounds(Tensor([4],"float64"), 0.1, )',NULL,536870912,32);
INSERT INTO "cases" VALUES(2,98,'9d5c29e34e48cf0af59a','paddle.coarse','paddle.coarse(Tensor([4],"float64"), )',NULL,536870912,32);
INSERT INTO "cases" VALUES(2,99,'8e8727b5755a113d8025','paddle.shape_only','paddle.shape_only(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,100,'4495818690d209888d62','paddle.sized','paddle.sized(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,101,'32cf0172969beb1e2b35','paddle.aliased','paddle.aliased(data=Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,102,'ec09b70b757962ff2dba','paddle.evaluated','paddle.evaluated(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,103,'c31046cf26d2f2626f5c','paddle.Tensor.evaluated','paddle.Tensor.evaluated(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,104,'0a3fc2768bfe10ddc294','paddle.unshared','paddle.unshared(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,105,'7a49fcb037d7610b019e','paddle.Tensor.unshared','paddle.Tensor.unshared(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,106,'cb98f608c9692838e31d','paddle.by_properties','paddle.by_properties(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(2,107,'446a45502bffde2e7f47','paddle.by_statistics','paddle.by_statistics(Tensor([500],"float32"), )',NULL,536870912,2000);
INSERT INTO "cases" VALUES(3,0,'688555dba7e31bead33d','paddle.abs','paddle.abs(Tensor([7, 3],"float32"), )',NULL,3528,84);
INSERT INTO "cases" VALUES(3,1,'897530ce051deda8625e','paddle.drifts','paddle.drifts(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(3,2,'a07755df654717fb73b2','paddle.gradient_drifts','paddle.gradient_drifts(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(3,3,'57a1e54cc69e2eb148f3','paddle.structure_drifts','paddle.structure_drifts(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(3,4,'d4d384308dd7ea569d41','paddle.raises_by_turns','paddle.raises_by_turns(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(3,5,'207cb4118419edee96fa','paddle.wrong_values','paddle.wrong_values(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(3,6,'b653f2368eb786c5af31','paddle.wrong_gradient','paddle.wrong_gradient(Tensor([4],"float32"), )',NULL,536870912,16);
INSERT INTO "cases" VALUES(4,0,'b3fa4c5bb7b05a3893ac','paddle.add','paddle.add(Tensor([7, 3],"float32"), Tensor([3],"float32"), )',NULL,3096,96);
INSERT INTO "cases" VALUES(4,1,'bb06b9c1298b58c67582','paddle.neg','paddle.neg(Tensor([7, 3],"float32"), )',NULL,3024,84);
INSERT INTO "cases" VALUES(4,4,'688555dba7e31bead33d','paddle.abs','paddle.abs(Tensor([7, 3],"float32"), )',NULL,3024,84);
CREATE TABLE devices (
	id TEXT NOT NULL, 
	host TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	total BIGINT NOT NULL, 
	free BIGINT NOT NULL, 
	sampled_at DOUBLE NOT NULL, 
	state TEXT NOT NULL, 
	note TEXT, 
	outside_kills INTEGER NOT NULL, 
	killed_at DOUBLE NOT NULL, 
	paused_until DOUBLE NOT NULL, 
	served JSON NOT NULL, 
	waiting JSON NOT NULL, 
	claimed_by TEXT, 
	claim BIGINT NOT NULL, 
	claimed_until DOUBLE NOT NULL, 
	CONSTRAINT devices_pkey PRIMARY KEY (id)
);
INSERT INTO "devices" VALUES('cpu.old-host','old-host','cpu',0,'host memory',25273536512,21788336128,1.798521893354013443e+09,'ready',NULL,0,0.0,0.0,'["4:light", "4:heavy"]','{}',NULL,0,0.0);
CREATE TABLE history (
	id INTEGER NOT NULL, 
	run_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	verdict TEXT NOT NULL, 
	stage TEXT NOT NULL, 
	message TEXT NOT NULL, 
	seconds DOUBLE NOT NULL, 
	flaky TEXT, 
	fails BOOLEAN NOT NULL, 
	group_id TEXT, 
	details TEXT, 
	output TEXT, 
	device TEXT NOT NULL, 
	token BIGINT NOT NULL, 
	finished_at DOUBLE NOT NULL, 
	CONSTRAINT history_pkey PRIMARY KEY (id)
);
INSERT INTO "history" VALUES(1,2,14,'mismatch','judge','output 0 has wrong values
worst at [1, 1] of [7, 3]: subject 4.948843955993652, reference -0.05115627869963646, float64 -0.0511562795916153
21 of 21 elements are off; that one by 9.51 of the values'' size, where 5.72e-06 is allowed',0.085566727000014,NULL,1,'62fefba689','{"where":"output 0","error":9.513333710256363,"allowance":5.7220458984375e-6}',NULL,'cpu.old-host',4188543752659321183,1.79852184593898200984e+09);
INSERT INTO "history" VALUES(2,2,52,'crash','subject.forward','the subject died of SIGABRT',1.31694204999917019449e-01,NULL,1,'cd2bc8fe73',NULL,'C++ Traceback (most recent call last):
------
0   paddle::outer(paddle::Tensor const&)
1   phi::funcs::Inner<int>(long)

','cpu.old-host',374286588751822803,1.79852184956801080702e+09);
INSERT INTO "history" VALUES(3,2,14,'mismatch','judge','output 0 has wrong values
worst at [1, 1] of [7, 3]: subject 4.948843955993652, reference -0.05115627869963646, float64 -0.0511562795916153
21 of 21 elements are off; that one by 9.51 of the values'' size, where 5.72e-06 is allowed',1.68872064000083810242e-01,NULL,1,'62fefba689','{"where":"output 0","error":9.513333710256363,"allowance":5.7220458984375e-6}',NULL,'cpu.old-host',1934547428513480054,1.79852186899498248098e+09);
INSERT INTO "history" VALUES(4,2,52,'crash','subject.forward','the subject died of SIGABRT',1.8734793800001625641e-01,NULL,1,'cd2bc8fe73',NULL,'C++ Traceback (most recent call last):
------
0   paddle::outer(paddle::Tensor const&)
1   phi::funcs::Inner<int>(long)

','cpu.old-host',1466939413119179110,1.79852186914798927311e+09);
CREATE TABLE holdings (
	lease_id INTEGER NOT NULL, 
	device_id TEXT NOT NULL, 
	promised BIGINT NOT NULL, 
	taken BIGINT NOT NULL, 
	peak BIGINT NOT NULL, 
	CONSTRAINT holdings_pkey PRIMARY KEY (lease_id, device_id), 
	CONSTRAINT holdings_device_id_fkey FOREIGN KEY(device_id) REFERENCES devices (id) ON DELETE CASCADE, 
	CONSTRAINT holdings_lease_id_fkey FOREIGN KEY(lease_id) REFERENCES leases (id) ON DELETE CASCADE
);
CREATE TABLE leases (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	run_id INTEGER, 
	device_id TEXT NOT NULL, 
	pool TEXT NOT NULL, 
	heavy BOOLEAN NOT NULL, 
	alone BOOLEAN NOT NULL, 
	whole BOOLEAN NOT NULL, 
	largest_device BIGINT NOT NULL, 
	token BIGINT, 
	worker_id TEXT, 
	expires_at DOUBLE NOT NULL, 
	published_at DOUBLE, 
	writes INTEGER NOT NULL, 
	progress TEXT, 
	retired TEXT, 
	CONSTRAINT leases_device_id_fkey FOREIGN KEY(device_id) REFERENCES devices (id) ON DELETE CASCADE, 
	CONSTRAINT leases_run_id_fkey FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE, 
	CONSTRAINT leases_worker_id_fkey FOREIGN KEY(worker_id) REFERENCES workers (id) ON DELETE CASCADE, 
	CONSTRAINT leases_token_key UNIQUE (token)
);
CREATE TABLE peaks (
	course TEXT NOT NULL, 
	api TEXT NOT NULL, 
	band INTEGER NOT NULL, 
	ratio DOUBLE NOT NULL, 
	CONSTRAINT peaks_pkey PRIMARY KEY (course, api, band)
);
INSERT INTO "peaks" VALUES('accuracy normal paddle torch backward','paddle.abs',16,2.74454343894209806808e-01);
CREATE TABLE reaper (
	id INTEGER NOT NULL, 
	seen_at DOUBLE NOT NULL, 
	CONSTRAINT reaper_pkey PRIMARY KEY (id)
);
INSERT INTO "reaper" VALUES(1,1.79852189236198520662e+09);
CREATE TABLE runs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT NOT NULL, 
	options JSON NOT NULL, 
	pool TEXT NOT NULL, 
	priority INTEGER NOT NULL, 
	state TEXT NOT NULL, 
	note TEXT, 
	build TEXT, 
	device_kind TEXT, 
	plugin_digest TEXT, 
	expect_build TEXT, 
	links JSON, 
	selection TEXT, 
	gate JSON, 
	loaded BOOLEAN NOT NULL, 
	cases INTEGER NOT NULL, 
	next_position INTEGER NOT NULL, 
	skipped INTEGER NOT NULL, 
	duplicates INTEGER NOT NULL, 
	unestimated INTEGER NOT NULL, 
	outside_kills INTEGER NOT NULL, 
	created_at DOUBLE NOT NULL, 
	deadline_at DOUBLE, 
	blocked_since DOUBLE, 
	CONSTRAINT runs_name_key UNIQUE (name)
);
INSERT INTO "runs" VALUES(1,'before','{"check": "accuracy", "subject": "paddle", "reference": "torch", "inputs": "normal", "seed": 0, "timeout": 600.0, "backward": true, "amp": false, "atol": null, "rtol": null, "bitwise": false, "thresholds": {}, "max_ratio": null, "measure_only": false, "record": null, "dual_gpu": false, "sanitizer": [], "env": {}, "plugins": ["planted"], "workload": null}','local:before',0,'done',NULL,'paddle=3.3.1@7688495538f4d6c1893f084dd238a402e8f68ab6 torch=2.13.0+cpu','cpu','2a1605915cdc8552',NULL,NULL,NULL,'{"min_checked": 0.5}',1,2,2,0,0,0,0,1.79852181752199673648e+09,NULL,NULL);
INSERT INTO "runs" VALUES(2,'accuracy','{"check": "accuracy", "subject": "paddle", "reference": "torch", "inputs": "normal", "seed": 0, "timeout": 3.0, "backward": true, "amp": false, "atol": null, "rtol": null, "bitwise": false, "thresholds": {}, "max_ratio": null, "measure_only": false, "record": null, "dual_gpu": false, "sanitizer": [], "env": {}, "plugins": ["planted", "whole_kit"], "workload": null}','local:accuracy',0,'done',NULL,'paddle=3.3.1@7688495538f4d6c1893f084dd238a402e8f68ab6 torch=2.13.0+cpu','cpu','c62c81853939eac4',NULL,NULL,NULL,'{"min_checked": 0.25, "baseline": "before", "known": "accuracy-by-group.known"}',1,108,108,6,0,81,0,1.79852183778698444371e+09,NULL,1.79852187029298400886e+09);
INSERT INTO "runs" VALUES(3,'stability','{"check": "stability", "subject": "paddle", "reference": "torch", "inputs": "normal", "seed": 0, "timeout": 600.0, "backward": true, "amp": false, "atol": 0.01, "rtol": null, "bitwise": false, "thresholds": {}, "max_ratio": null, "measure_only": false, "record": null, "dual_gpu": false, "sanitizer": [], "env": {}, "plugins": ["planted"], "workload": null}','local:stability',0,'done',NULL,'paddle=3.3.1@7688495538f4d6c1893f084dd238a402e8f68ab6 torch=2.13.0+cpu','cpu','2a1605915cdc8552',NULL,NULL,NULL,'{"min_checked": 0.5}',1,7,7,0,0,6,0,1.79852187458799171442e+09,NULL,NULL);
INSERT INTO "runs" VALUES(4,'unfinished','{"check": "accuracy", "subject": "torch", "reference": "torch", "inputs": "normal", "seed": 0, "timeout": 600.0, "backward": true, "amp": false, "atol": null, "rtol": null, "bitwise": false, "thresholds": {}, "max_ratio": null, "measure_only": false, "record": null, "dual_gpu": false, "sanitizer": [], "env": {}, "plugins": ["hungry"], "workload": null}','default',0,'cancelled','it was cancelled','paddle=3.3.1@7688495538f4d6c1893f084dd238a402e8f68ab6 torch=2.13.0+cpu','cpu','814db1a6515efd23',NULL,NULL,NULL,'{"min_checked": 0.5}',1,3,5,0,0,0,0,1.79852188737299585347e+09,NULL,NULL);
CREATE TABLE tallies (
	run_id INTEGER NOT NULL, 
	verdict TEXT NOT NULL, 
	flaky TEXT NOT NULL, 
	cases INTEGER NOT NULL, 
	first_at DOUBLE NOT NULL, 
	last_at DOUBLE NOT NULL, 
	CONSTRAINT tallies_pkey PRIMARY KEY (run_id, verdict, flaky), 
	CONSTRAINT tallies_run_id_fkey FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "tallies" VALUES(1,'pass','',2,1.7985218267989933491e+09,1.79852183279099464411e+09);
INSERT INTO "tallies" VALUES(2,'bad_config','',14,0.0,1.79852185276899933811e+09);
INSERT INTO "tallies" VALUES(2,'mismatch','',28,0.0,1.79852187100000095371e+09);
INSERT INTO "tallies" VALUES(2,'pass','',52,0.0,1.79852185298501110076e+09);
INSERT INTO "tallies" VALUES(2,'error','',3,0.0,1.79852184658798265452e+09);
INSERT INTO "tallies" VALUES(2,'invalid','',1,0.0,1.79852184658798265452e+09);
INSERT INTO "tallies" VALUES(2,'unsupported','',1,0.0,1.79852184658798265452e+09);
INSERT INTO "tallies" VALUES(2,'reference_error','',1,0.0,1.79852184702600097652e+09);
INSERT INTO "tallies" VALUES(2,'unchecked','',1,0.0,1.79852184702600097652e+09);
INSERT INTO "tallies" VALUES(2,'crash','',5,0.0,1798521871.11201);
INSERT INTO "tallies" VALUES(2,'pass','unexplained',1,0.0,1.79852184823500657086e+09);
INSERT INTO "tallies" VALUES(2,'timeout','',1,0.0,1.79852185264298915865e+09);
INSERT INTO "tallies" VALUES(3,'pass','',1,1.79852188424301886559e+09,1.79852188424301886559e+09);
INSERT INTO "tallies" VALUES(3,'mismatch','',2,1.7985218844389944076e+09,1.7985218844389944076e+09);
INSERT INTO "tallies" VALUES(3,'unstable','',4,1.7985218844389944076e+09,1.7985218844389944076e+09);
INSERT INTO "tallies" VALUES(4,'pass','',1,1.79852189247898316386e+09,1.79852189247898316386e+09);
CREATE TABLE verdicts (
	run_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	verdict TEXT NOT NULL, 
	stage TEXT NOT NULL, 
	message TEXT NOT NULL, 
	seconds DOUBLE NOT NULL, 
	flaky TEXT, 
	fails BOOLEAN NOT NULL, 
	group_id TEXT, 
	details TEXT, 
	output TEXT, 
	device TEXT NOT NULL, 
	token BIGINT NOT NULL, 
	finished_at DOUBLE NOT NULL, 
	CONSTRAINT verdicts_pkey PRIMARY KEY (run_id, position)
);
INSERT INTO "verdicts" VALUES(1,0,'pass','judge','',3.80258040000853725359e-02,NULL,0,NULL,NULL,NULL,'cpu.old-host',4543629644465956355,1.7985218267989933491e+09);
INSERT INTO "verdicts" VALUES(1,1,'pass','judge','',5.96544142699997337331e+00,NULL,0,NULL,'{"memory":{"peak":918994944,"estimate":3348443792,"lease":4185554740,"attempt":"first"}}',NULL,'cpu.old-host',297230116364428869,1.79852183279099464411e+09);
INSERT INTO "verdicts" VALUES(2,55,'bad_config','config','column 35: the line is cut short: expected '','' or '')''',0.0,NULL,1,'bed606d44e',NULL,NULL,'cpu.old-host',4188543752659321183,1.79852183963799023627e+09);
INSERT INTO "verdicts" VALUES(2,56,'bad_config','config','column 23: expected a dtype in quotes, such as "float32", found ''"float33"''',0.0,NULL,1,'71a241f709',NULL,NULL,'cpu.old-host',4188543752659321183,1.79852183963799023627e+09);
INSERT INTO "verdicts" VALUES(2,57,'bad_config','config','column 21: expected a whole number from 0 to 2^63 - 1, found ''7''',0.0,NULL,1,'9a2f67c56f',NULL,NULL,'cpu.old-host',4188543752659321183,1.79852183963799023627e+09);
INSERT INTO "verdicts" VALUES(2,58,'bad_config','config','column 17: the argument x is given twice',0.0,NULL,1,'71dbfec30b',NULL,NULL,'cpu.old-host',4188543752659321183,1.79852183963799023627e+09);
INSERT INTO "verdicts" VALUES(2,59,'bad_config','config','column 17: a positional argument follows a named one',0.0,NULL,1,'9c8b9bcef7',NULL,NULL,'cpu.old-host',4188543752659321183,1.79852183963799023627e+09);
INSERT INTO "verdicts" VALUES(2,60,'bad_config','config','column 14: expected '','' or '')'', found ''7''',0.0,NULL,1,'dfbca13e79',NULL,NULL,'cpu.old-host',4188543752659321183,1.79852183963799023627e+09);
INSERT INTO "verdicts" VALUES(2,61,'bad_config','config','column 12: expected a value, found ''what''',0.0,NULL,1,'a08550dbc7',NULL,NULL,'cpu.old-host',4188543752659321183,1.79852183963799023627e+09);
INSERT INTO "verdicts" VALUES(2,62,'bad_config','config','column 23: a size is divided by zero',0.0,NULL,1,'a9cf2b73b7',NULL,NULL,'cpu.old-host',4188543752659321183,1.79852183963799023627e+09);
INSERT INTO "verdicts" VALUES(2,63,'bad_config','config','column 45: 2 strides are given for 1 dimensions',0.0,NULL,1,'86dab9b3f4',NULL,NULL,'cpu.old-host',4188543752659321183,1.79852183963799023627e+09);
INSERT INTO "verdicts" VALUES(2,64,'bad_config','config','column 33: expected place, is_contiguous or strides, found ''colour''',0.0,NULL,1,'812c4a6a66',NULL,NULL,'cpu.old-host',4188543752659321183,1.79852183963799023627e+09);
INSERT INTO "verdicts" VALUES(2,65,'bad_config','config','column 37: a second call starts here: put each on a line of its own',0.0,NULL,1,'e9c7a81fe5',NULL,NULL,'cpu.old-host',4188543752659321183,1.79852183963799023627e+09);
INSERT INTO "verdicts" VALUES(2,66,'bad_config','config','column 1: paddle.os.getcwd is not in one of Paddle''s operator modules, so a line may not call it',0.0,NULL,1,'fcbb1e87cd',NULL,NULL,'cpu.old-host',4188543752659321183,1.79852183963799023627e+09);
INSERT INTO "verdicts" VALUES(2,0,'pass','judge','',0.0324551319999955,NULL,0,NULL,NULL,NULL,'cpu.old-host',4188543752659321183,1.79852184593898200984e+09);
INSERT INTO "verdicts" VALUES(2,1,'pass','judge','',1.11079300006622361252e-03,NULL,0,NULL,NULL,NULL,'cpu.old-host',4188543752659321183,1.79852184593898200984e+09);
INSERT INTO "verdicts" VALUES(2,2,'pass','judge','',1.63291170000547936069e-02,NULL,0,NULL,NULL,NULL,'cpu.old-host',4188543752659321183,1.79852184593898200984e+09);
INSERT INTO "verdicts" VALUES(2,3,'pass','judge','',3.34237009999469592003e-02,NULL,0,NULL,NULL,NULL,'cpu.old-host',4188543752659321183,1.79852184593898200984e+09);
INSERT INTO "verdicts" VALUES(2,4,'pass','judge','',0.031680427000083,NULL,0,NULL,NULL,NULL,'cpu.old-host',4188543752659321183,1.79852184593898200984e+09);
INSERT INTO "verdicts" VALUES(2,5,'pass','judge','',2.92298849999497178941e-02,NULL,0,NULL,NULL,NULL,'cpu.old-host',4188543752659321183,1.79852184593898200984e+09);
INSERT INTO "verdicts" VALUES(2,6,'pass','judge','',1.8312948000016149308e-02,NULL,0,NULL,NULL,NULL,'cpu.old-host',4188543752659321183,1.79852184593898200984e+09);
INSERT INTO "verdicts" VALUES(2,7,'pass','judge','',1.20269069999494604417e-02,NULL,0,NULL,NULL,NULL,'cpu.old-host',4188543752659321183,1.79852184593898200984e+09);
INSERT INTO "verdicts" VALUES(2,8,'pass','judge','',1.58341299993480788543e-03,NULL,0,NULL,NULL,NULL,'cpu.old-host',4188543752659321183,1.79852184593898200984e+09);
INSERT INTO "verdicts" VALUES(2,9,'pass','judge','',2.15682539999306754907e-02,NULL,0,NULL,NULL,NULL,'cpu.old-host',4188543752659321183,1.79852184593898200984e+09);
INSERT INTO "verdicts" VALUES(2,10,'pass','judge','',1.54460600000447811908e-02,NULL,0,NULL,NULL,NULL,'cpu.old-host',4188543752659321183,1.79852184593898200984e+09);
INSERT INTO "verdicts" VALUES(2,11,'pass','judge','',2.41826400008449127199e-03,NULL,0,NULL,NULL,NULL,'cpu.old-host',4188543752659321183,1.79852184593898200984e+09);
INSERT INTO "verdicts" VALUES(2,12,'pass','judge','',4.26027779999458289239e-02,NULL,0,NULL,NULL,NULL,'cpu.old-host',4188543752659321183,1.79852184593898200984e+09);
INSERT INTO "verdicts" VALUES(2,70,'pass','judge','',1.67076000002452929038e-03,NULL,0,NULL,NULL,NULL,'cpu.old-host',4188543752659321183,1.79852184593898200984e+09);
INSERT INTO "verdicts" VALUES(2,13,'pass','judge','',3.44944949999899108661e-02,NULL,0,NULL,NULL,NULL,'cpu.old-host',519918140948911889,1.7985218463510096073e+09);
INSERT INTO "verdicts" VALUES(2,15,'mismatch','judge','output 0 has wrong values
worst at [3] of [4]: subject 5.699934005737305, reference 3.7999560832977295, float64 3.7999560832977295
4 of 4 elements are off; that one by 0.544 of the values'' size, where 5.72e-06 is allowed',5.21934490000148798571e-02,NULL,1,'afae1611a4','{"where":"output 0","error":0.5441511138917425,"allowance":5.7220458984375e-6}',NULL,'cpu.old-host',519918140948911889,1.7985218463510096073e+09);
INSERT INTO "verdicts" VALUES(2,16,'mismatch','judge','output 0 has wrong values
worst at [0, 0] of [2, 3]: subject 5.506068475123548, reference 3.670712316749032, float64 3.670712316749032
6 of 6 elements are off; that one by 0.517 of the values'' size, where 1.82e-12 is allowed',3.73182670000460348092e-02,NULL,1,'afae1611a4','{"where":"output 0","error":0.5167921759906199,"allowance":1.8189894035458565e-12}',NULL,'cpu.old-host',519918140948911889,1.7985218463510096073e+09);
INSERT INTO "verdicts" VALUES(2,17,'mismatch','judge','output 0 has wrong values
worst at [1] of [4]: subject 5.957148551940918, reference 3.9714322090148926, float64 3.9714322090148926
4 of 4 elements are off; that one by 0.515 of the values'' size, where 5.72e-06 is allowed',7.38690819999874292989e-02,NULL,1,'afae1611a4','{"where":"output 0","error":0.5151295951339254,"allowance":5.7220458984375e-6}',NULL,'cpu.old-host',519918140948911889,1.7985218463510096073e+09);
INSERT INTO "verdicts" VALUES(2,18,'mismatch','judge','output 0 has wrong values
worst at [2] of [4]: subject 3.952228546142578, reference 2.6348190307617188, float64 2.6348190307617188
4 of 4 elements are off; that one by 0.518 of the values'' size, where 5.72e-06 is allowed',7.87460399999417859362e-02,NULL,1,'00acbc12cf','{"where":"output 0","error":0.5175246794946663,"allowance":5.7220458984375e-6}',NULL,'cpu.old-host',519918140948911889,1.7985218463510096073e+09);
INSERT INTO "verdicts" VALUES(2,19,'mismatch','judge','output 1 has wrong values
worst at [3] of [4]: subject 4.502957344055176, reference 3.001971483230591, float64 3.001971483230591
4 of 4 elements are off; that one by 0.527 of the values'' size, where 5.72e-06 is allowed',8.67924960000436840346e-02,NULL,1,'514989a428','{"where":"output 1","error":0.5270447685787757,"allowance":5.7220458984375e-6}',NULL,'cpu.old-host',519918140948911889,1.7985218463510096073e+09);
INSERT INTO "verdicts" VALUES(2,20,'mismatch','judge','output 0 has wrong values
worst at [0] of [4]: subject 3, reference 2, float64 2
4 of 4 elements are off',1.42999260000351569033e-02,NULL,1,'cc96a2c280','{"where":"output 0"}',NULL,'cpu.old-host',519918140948911889,1.7985218463510096073e+09);
INSERT INTO "verdicts" VALUES(2,21,'mismatch','judge','output 0 has wrong values
worst at [1] of [4]: subject 3.6206254672797575, reference 3.620625105217247, float64 3.620625105217247
4 of 4 elements are off; that one by 1.09e-07 of the values'' size, where 1.82e-12 is allowed',1.51678230000698022195e-02,NULL,1,'cdc32c57a7','{"where":"output 0","error":1.094968905900152e-7,"allowance":1.8189894035458565e-12}',NULL,'cpu.old-host',519918140948911889,1.7985218463510096073e+09);
INSERT INTO "verdicts" VALUES(2,22,'mismatch','judge','output 0 is NaN where it should be finite
worst at [0] of [4]: subject nan, reference 2.8865251541137695, float64 2.8865251541137695
4 of 4 elements are off',2.1088093000003027555e-02,NULL,1,'f82c47c581','{"where":"output 0"}',NULL,'cpu.old-host',519918140948911889,1.7985218463510096073e+09);
INSERT INTO "verdicts" VALUES(2,23,'mismatch','judge','output 0 is infinite where it should be finite
worst at [0] of [4]: subject inf, reference 3.0992565155029297, float64 3.0992565155029297
4 of 4 elements are off',2.89651579998917441116e-02,NULL,1,'2efc092da4','{"where":"output 0"}',NULL,'cpu.old-host',519918140948911889,1.7985218463510096073e+09);
INSERT INTO "verdicts" VALUES(2,24,'mismatch','judge','output 0 is finite where it should be NaN
worst at [0] of [4]: subject 2.909503936767578, reference nan, float64 nan
4 of 4 elements are off',4.15879519999862168333e-02,NULL,1,'96f3ef49ac','{"where":"output 0"}',NULL,'cpu.old-host',519918140948911889,1.7985218463510096073e+09);
INSERT INTO "verdicts" VALUES(2,25,'mismatch','judge','output 0 has wrong values
worst at [] of []: subject 7.0, reference 0.0, float64 0.0
1 of 1 elements are off; that one by 3.55e+31 of the values'' size, where 5.72e-06 is allowed',6.84345629999825177947e-02,NULL,1,'31ac0f6cda','{"where":"output 0","error":3.5494216806390423e31,"allowance":5.7220458984375e-6}',NULL,'cpu.old-host',519918140948911889,1.7985218463510096073e+09);
INSERT INTO "verdicts" VALUES(2,26,'mismatch','judge','output 0 has the wrong shape
subject [1, 4], reference [4]',0.00599591299999247,NULL,1,'c2ca1436fa','{"where":"output 0"}',NULL,'cpu.old-host',519918140948911889,1.7985218463510096073e+09);
INSERT INTO "verdicts" VALUES(2,27,'mismatch','judge','output 0 has the wrong dtype
subject float64, reference float32',1.76614399993013648781e-03,NULL,1,'c4949872d1','{"where":"output 0"}',NULL,'cpu.old-host',519918140948911889,1.7985218463510096073e+09);
INSERT INTO "verdicts" VALUES(2,28,'mismatch','judge','output 0 has the wrong type
subject float, reference Tensor',7.43738000096527684945e-04,NULL,1,'5fd837d45f','{"where":"output 0"}',NULL,'cpu.old-host',519918140948911889,1.7985218463510096073e+09);
INSERT INTO "verdicts" VALUES(2,29,'mismatch','judge','the result has the wrong structure
subject [value, value], reference value',1.09921289999874716158e-02,NULL,1,'3701116db2',NULL,NULL,'cpu.old-host',519918140948911889,1.7985218463510096073e+09);
INSERT INTO "verdicts" VALUES(2,30,'mismatch','judge','output 0 has the wrong value
subject 7, reference 8',8.41256000057910569012e-04,NULL,1,'2174abb4dd','{"where":"output 0"}',NULL,'cpu.old-host',519918140948911889,1.7985218463510096073e+09);
INSERT INTO "verdicts" VALUES(2,31,'mismatch','judge','gradient of x has wrong values
worst at [3] of [4]: subject 6.8193359375, reference 1.5154080390930176, float64 1.5154080390930176
4 of 4 elements are off; that one by 3.75 of the values'' size, where 5.72e-06 is allowed',3.10130450000087876105e-02,NULL,1,'5e57270c69','{"where":"gradient of x","error":3.748974440102491,"allowance":5.7220458984375e-6}',NULL,'cpu.old-host',519918140948911889,1.7985218463510096073e+09);
INSERT INTO "verdicts" VALUES(2,32,'mismatch','judge','gradient of x is NaN where it should be finite
worst at [0] of [4]: subject nan, reference -0.42279890179634094, float64 -0.42279890179634094
4 of 4 elements are off',2.68827359999477266683e-02,NULL,1,'2faebd0b23','{"where":"gradient of x"}',NULL,'cpu.old-host',519918140948911889,1.7985218463510096073e+09);
INSERT INTO "verdicts" VALUES(2,33,'mismatch','judge','gradient of x has wrong values
worst at [1] of [4]: subject -0.9645705459241263, reference -0.9645704494670813, float64 -0.9645704494670813
4 of 4 elements are off; that one by 1.19e-07 of the values'' size, where 1.82e-12 is allowed',2.75981800000408838968e-02,NULL,1,'3723e75820','{"where":"gradient of x","error":1.187362771344445e-7,"allowance":1.8189894035458565e-12}',NULL,'cpu.old-host',519918140948911889,1.7985218463510096073e+09);
INSERT INTO "verdicts" VALUES(2,34,'mismatch','judge','gradient of y is missing',1.92324949999829186708e-02,NULL,1,'762b6ac5ea','{"where":"gradient of y"}',NULL,'cpu.old-host',519918140948911889,1.79852184658798265452e+09);
INSERT INTO "verdicts" VALUES(2,35,'mismatch','judge','gradient of x[1] has wrong values
worst at [46] of [64]: subject 0.7472637891769409, reference -1.4945275783538818, float64 -1.4945275783538818
64 of 64 elements are off; that one by 1.78 of the values'' size, where 5.72e-06 is allowed',3.46339609999404274276e-02,NULL,1,'4fd55f5957','{"where":"gradient of x[1]","error":1.776924460454884,"allowance":5.7220458984375e-6}',NULL,'cpu.old-host',519918140948911889,1.79852184658798265452e+09);
INSERT INTO "verdicts" VALUES(2,36,'mismatch','judge','the call changed its input x',2.53139100004773354157e-03,NULL,1,'a00e3a6dfd','{"where":"x after the call"}',NULL,'cpu.old-host',519918140948911889,1.79852184658798265452e+09);
INSERT INTO "verdicts" VALUES(2,37,'mismatch','judge','x does not hold the result after an in-place call',2.29879000005439593223e-03,NULL,1,'0b3590b80d','{"where":"x after the call"}',NULL,'cpu.old-host',519918140948911889,1.79852184658798265452e+09);
INSERT INTO "verdicts" VALUES(2,38,'mismatch','judge','x after the call has wrong values
worst at [1] of [4]: subject 4.653857707977295, reference 3.102571725845337, float64 3.102571725845337
4 of 4 elements are off; that one by 0.512 of the values'' size, where 5.72e-06 is allowed',1.3968003000059070473e-02,NULL,1,'1090579f08','{"where":"x after the call","error":0.5117284879623661,"allowance":5.7220458984375e-6}',NULL,'cpu.old-host',519918140948911889,1.79852184658798265452e+09);
INSERT INTO "verdicts" VALUES(2,39,'mismatch','judge','row 3 is not sorted
first at [0]; 4 of 4 elements',5.76607899995451589347e-03,NULL,1,'5c6bb31775',NULL,NULL,'cpu.old-host',519918140948911889,1.79852184658798265452e+09);
INSERT INTO "verdicts" VALUES(2,40,'mismatch','judge','the product has wrong values
worst at [3] of [4]: subject 5.951235294342041, reference 1.9837450981140137
4 of 4 elements are off; that one by 2.17 of the values'' size, where 5.72e-06 is allowed',2.18556290000151420827e-02,NULL,1,'90d1c59c9e','{"where":"the product","error":2.1699971942576677,"allowance":5.7220458984375e-6}',NULL,'cpu.old-host',519918140948911889,1.79852184658798265452e+09);
INSERT INTO "verdicts" VALUES(2,41,'error','subject.forward','ValueError: X has shape [2, 3] and float32, y -1.5e-3 or nan at 0x7f00 in /some/where.cc (at kernel.cc:12)
more',9.54392000039661070331e-04,NULL,1,'3802abbf49',NULL,NULL,'cpu.old-host',519918140948911889,1.79852184658798265452e+09);
INSERT INTO "verdicts" VALUES(2,42,'error','subject.forward','RuntimeError: very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very long',6.84550999949351535178e-04,NULL,1,'83ece5a30e',NULL,NULL,'cpu.old-host',519918140948911889,1.79852184658798265452e+09);
INSERT INTO "verdicts" VALUES(2,43,'error','subject.backward','OSError: (External) 
{
    ============================ Error message in backward of GradNodePyLayer_Backward(0x55984d5c5b70)============================
    ValueError: no way back
    
    At:
      planted.py(29): throw
      planted.py(97): <lambda>
      planted.py(54): backward
      paddle/autograd/py_layer.py(340): backward
      paddle/autograd/backward_mode.py(145): backward
      paddle/base/framework.py(727): __impl__
      paddle/base/wrapped_decorator.py(50): wrapper
      apitest/sides/paddle.py(237): differentiate
      apitest/sides/base.py(179): _timed
      apitest/sides/paddle.py(136): _timed
      apitest/sides/base.py(173): _run
      apitest/sides/base.py(130): run
      apitest/sides/paddle.py(129): run
      apitest/checks/accuracy.py(19): check
      apitest/checks/checker.py(61): check
      apitest/checks/checker.py(56): run
      apitest/isolation/executor.py(176): perform
      apitest/isolation/executor.py(184): judge
      apitest/isolation/executor.py(164): do
      apitest/isolation/executor.py(58): serve
      apitest/isolation/forkserver.py(128): become_executor
      apitest/isolation/forkserver.py(101): start
      apitest/isolation/forkserver.py(78): serve
      apitest/isolation/forkserver.py(40): main
      apitest/isolation/boot.py(18): main
      apitest/isolation/boot.py(26): <module>
    
    ==============================================================',2.92512620000024980981e-02,NULL,1,'2f89311adb',NULL,'W1229 05:24:06.543933 12134 backward.cc:685] While running Node (GradNodePyLayer_Backward) raises an EnforceNotMet exception
','cpu.old-host',519918140948911889,1.79852184658798265452e+09);
INSERT INTO "verdicts" VALUES(2,44,'unsupported','subject.forward','RuntimeError: The kernel `planted` is not registered',5.9515600003123836359e-04,NULL,0,'196026d0a5',NULL,NULL,'cpu.old-host',519918140948911889,1.79852184658798265452e+09);
INSERT INTO "verdicts" VALUES(2,45,'invalid','subject.forward','ValueError: ruled out
The reference: it is ruled out',1.13571360000150889391e-02,NULL,0,'ac653d4d98',NULL,NULL,'cpu.old-host',519918140948911889,1.79852184658798265452e+09);
INSERT INTO "verdicts" VALUES(2,91,'mismatch','judge','output 0 has wrong values
worst at [0] of [4]: subject -0.5094266693210968, reference -0.5094266693210866
4 of 4 elements are off',1.47056460000385413877e-02,NULL,1,'69a28703f3','{"where":"output 0"}',NULL,'cpu.old-host',5626026088073049265,1.79852184696999645228e+09);
INSERT INTO "verdicts" VALUES(2,92,'pass','judge','',1.58413099995868833502e-03,NULL,0,NULL,NULL,NULL,'cpu.old-host',5626026088073049265,1.79852184696999645228e+09);
INSERT INTO "verdicts" VALUES(2,93,'pass','judge','',1.67320599996401142561e-03,NULL,0,NULL,NULL,NULL,'cpu.old-host',5626026088073049265,1.79852184696999645228e+09);
INSERT INTO "verdicts" VALUES(2,94,'pass','judge','',1.77562339999894902575e-02,NULL,0,NULL,NULL,NULL,'cpu.old-host',5626026088073049265,1.79852184696999645228e+09);
INSERT INTO "verdicts" VALUES(2,95,'pass','judge','',1.03954999997313279891e-03,NULL,0,NULL,NULL,NULL,'cpu.old-host',5626026088073049265,1.79852184696999645228e+09);
INSERT INTO "verdicts" VALUES(2,96,'pass','judge','',9.56216999952630430925e-04,NULL,0,NULL,NULL,NULL,'cpu.old-host',5626026088073049265,1.79852184696999645228e+09);
INSERT INTO "verdicts" VALUES(2,97,'pass','judge','',1.79413750000776417437e-02,NULL,0,NULL,NULL,NULL,'cpu.old-host',5626026088073049265,1.79852184696999645228e+09);
INSERT INTO "verdicts" VALUES(2,98,'pass','judge','',1.66983700000855606049e-03,NULL,0,NULL,NULL,NULL,'cpu.old-host',5626026088073049265,1.79852184696999645228e+09);
INSERT INTO "verdicts" VALUES(2,99,'pass','judge','',1.71181549999346316326e-02,NULL,0,NULL,NULL,NULL,'cpu.old-host',5626026088073049265,1.79852184696999645228e+09);
INSERT INTO "verdicts" VALUES(2,100,'pass','judge','',1.95410830000355417723e-02,NULL,0,NULL,NULL,NULL,'cpu.old-host',5626026088073049265,1.79852184696999645228e+09);
INSERT INTO "verdicts" VALUES(2,101,'pass','judge','',1.2444070000583451474e-03,NULL,0,NULL,NULL,NULL,'cpu.old-host',5626026088073049265,1.79852184696999645228e+09);
INSERT INTO "verdicts" VALUES(2,102,'pass','judge','',8.83109000028525770176e-04,NULL,0,NULL,NULL,NULL,'cpu.old-host',5626026088073049265,1.79852184696999645228e+09);
INSERT INTO "verdicts" VALUES(2,103,'pass','judge','',1.01822000010542978998e-03,NULL,0,NULL,NULL,NULL,'cpu.old-host',5626026088073049265,1.79852184696999645228e+09);
INSERT INTO "verdicts" VALUES(2,104,'pass','judge','',1.84571000000914864358e-02,NULL,0,NULL,NULL,NULL,'cpu.old-host',5626026088073049265,1.79852184696999645228e+09);
INSERT INTO "verdicts" VALUES(2,105,'bad_config','config','paddle.Tensor.unshared is no tensor operator',1.91373999996358179487e-04,NULL,1,'48692bc2ea',NULL,NULL,'cpu.old-host',5626026088073049265,1.79852184696999645228e+09);
INSERT INTO "verdicts" VALUES(2,106,'pass','judge','',1.40373970000382541911e-02,NULL,0,NULL,NULL,NULL,'cpu.old-host',5626026088073049265,1.79852184696999645228e+09);
INSERT INTO "verdicts" VALUES(2,107,'pass','judge','',3.06154669999614270636e-02,NULL,0,NULL,NULL,NULL,'cpu.old-host',5626026088073049265,1.79852184696999645228e+09);
INSERT INTO "verdicts" VALUES(2,46,'unchecked','reference.forward','it has no one answer',1.65700490000517675071e-02,NULL,0,'d1a53ec242',NULL,NULL,'cpu.old-host',8549837691498458337,1.79852184702600097652e+09);
INSERT INTO "verdicts" VALUES(2,47,'reference_error','reference.forward','KeyError: ''slip''',1.15667199997915304265e-03,NULL,0,'3c24f4e6f3',NULL,NULL,'cpu.old-host',8549837691498458337,1.79852184702600097652e+09);
INSERT INTO "verdicts" VALUES(2,48,'crash','subject.forward','the subject died of SIGSEGV',4.31169747000012648641e-01,NULL,1,'9f348caa1c',NULL,'Fatal Python error: Segmentation fault

Stack (most recent call first):
  File "lib/python3.11/ctypes/__init__.py", line 519 in string_at
  File "planted.py", line 102 in <lambda>
  File "apitest/sides/base.py", line 179 in _timed
  File "apitest/sides/paddle.py", line 136 in _timed
  File "apitest/sides/base.py", line 150 in _run
  File "apitest/sides/base.py", line 130 in run
  File "apitest/sides/paddle.py", line 129 in run
  File "apitest/checks/bench.py", line 111 in run_alone
  File "apitest/checks/checker.py", line 56 in run
  File "apitest/isolation/executor.py", line 176 in perform
  File "apitest/isolation/executor.py", line 184 in judge
  File "apitest/isolation/executor.py", line 164 in do
  File "apitest/isolation/executor.py", line 58 in serve
  File "apitest/isolation/forkserver.py", line 128 in become_executor
  File "apitest/isolation/forkserver.py", line 101 in start
  File "apitest/isolation/forkserver.py", line 78 in serve
  File "apitest/isolation/forkserver.py", line 40 in main
  File "apitest/isolation/boot.py", line 18 in main
  File "apitest/isolation/boot.py", line 26 in <module>

Extension modules: numpy._core._multiarray_umath, numpy.linalg._umath_linalg, torch._C, torch._C._dynamo.autograd_compiler, torch._C._dynamo.eval_frame, torch._C._dynamo.guards, torch._C._dynamo.utils, torch._C._fft, torch._C._linalg, torch._C._nested, torch._C._nn, torch._C._sparse, torch._C._special, google._upb._message, zstandard.backend_c, PIL._imaging (total: 16)


--------------------------------------
C++ Traceback (most recent call last):
--------------------------------------
No stack trace in paddle, may be caused by external reasons.

----------------------
Error Message Summary:
----------------------
FatalError: `Segmentation fault` is detected by the operating system.
  [TimeInfo: *** Aborted at 1798521846 (unix time) try "date -d @1798521846" if you are using GNU date ***]
  [SignalInfo: *** SIGSEGV (@0x2ff8) received by PID 12280 (TID 0x7fd47b7d0b80) from PID 12280 ***]

','cpu.old-host',8549837691498458337,1.79852184814601087571e+09);
INSERT INTO "verdicts" VALUES(2,49,'crash','subject.forward','the subject exited with status 7',0.0,NULL,1,'a7bed4fc83',NULL,NULL,'cpu.old-host',8549837691498458337,1.79852184814601087571e+09);
INSERT INTO "verdicts" VALUES(2,50,'pass','judge','its executor exited with status 7 once, in subject.forward; it did not come back, with or without the cases before it',2.22370550000050570815e-02,'unexplained',1,'4901192d30','{"after":[]}',NULL,'cpu.old-host',8549837691498458337,1.79852184823500657086e+09);
INSERT INTO "verdicts" VALUES(2,71,'pass','judge','',4.53229720000081215403e-02,NULL,0,NULL,NULL,NULL,'cpu.old-host',2733052753214383490,1.79852184857598257068e+09);
INSERT INTO "verdicts" VALUES(2,72,'pass','judge','',1.22065699997619958594e-03,NULL,0,NULL,NULL,NULL,'cpu.old-host',2733052753214383490,1.79852184857598257068e+09);
INSERT INTO "verdicts" VALUES(2,73,'pass','judge','',9.77745999989565461874e-04,NULL,0,NULL,NULL,NULL,'cpu.old-host',2733052753214383490,1.79852184857598257068e+09);
INSERT INTO "verdicts" VALUES(2,74,'pass','judge','',1.03944500006036832928e-03,NULL,0,NULL,NULL,NULL,'cpu.old-host',2733052753214383490,1.79852184857598257068e+09);
INSERT INTO "verdicts" VALUES(2,75,'pass','judge','',1.99464199999965785536e-03,NULL,0,NULL,NULL,NULL,'cpu.old-host',2733052753214383490,1.79852184857598257068e+09);
INSERT INTO "verdicts" VALUES(2,76,'pass','judge','',1.03154600003563245991e-03,NULL,0,NULL,NULL,NULL,'cpu.old-host',2733052753214383490,1.79852184857598257068e+09);
INSERT INTO "verdicts" VALUES(2,77,'pass','judge','',1.39654590000191092258e-02,NULL,0,NULL,NULL,NULL,'cpu.old-host',2733052753214383490,1.79852184857598257068e+09);
INSERT INTO "verdicts" VALUES(2,78,'pass','judge','',1.71379900007195828948e-03,NULL,0,NULL,NULL,NULL,'cpu.old-host',5229349131807731623,1.79852184873498392109e+09);
INSERT INTO "verdicts" VALUES(2,79,'pass','judge','',1.51617699999633259722e-02,NULL,0,NULL,NULL,NULL,'cpu.old-host',5229349131807731623,1.79852184873498392109e+09);
INSERT INTO "verdicts" VALUES(2,80,'pass','judge','',7.03175000012379314284e-04,NULL,0,NULL,NULL,NULL,'cpu.old-host',5229349131807731623,1.79852184873498392109e+09);
INSERT INTO "verdicts" VALUES(2,81,'pass','judge','',9.92303200007427221862e-03,NULL,0,NULL,NULL,NULL,'cpu.old-host',5229349131807731623,1.79852184873498392109e+09);
INSERT INTO "verdicts" VALUES(2,82,'pass','judge','',1.07082700003502395702e-03,NULL,0,NULL,NULL,NULL,'cpu.old-host',5229349131807731623,1.79852184873498392109e+09);
INSERT INTO "verdicts" VALUES(2,83,'pass','judge','',2.8446370000665410771e-03,NULL,0,NULL,NULL,NULL,'cpu.old-host',1833979235518751662,1.79852184890798616413e+09);
INSERT INTO "verdicts" VALUES(2,84,'pass','judge','',1.17175269999734155135e-02,NULL,0,NULL,NULL,NULL,'cpu.old-host',1833979235518751662,1.79852184890798616413e+09);
INSERT INTO "verdicts" VALUES(2,85,'pass','judge','',2.12557369999331058352e-02,NULL,0,NULL,NULL,NULL,'cpu.old-host',1833979235518751662,1.79852184890798616413e+09);
INSERT INTO "verdicts" VALUES(2,86,'pass','judge','',2.44713559999354401952e-02,NULL,0,NULL,NULL,NULL,'cpu.old-host',1833979235518751662,1.79852184890798616413e+09);
INSERT INTO "verdicts" VALUES(2,87,'pass','judge','',0.00313894100008838,NULL,0,NULL,NULL,NULL,'cpu.old-host',5226228074317377689,1.79852184907101106644e+09);
INSERT INTO "verdicts" VALUES(2,88,'pass','judge','',2.80767200001719174906e-03,NULL,0,NULL,NULL,NULL,'cpu.old-host',5226228074317377689,1.79852184907101106644e+09);
INSERT INTO "verdicts" VALUES(2,89,'pass','judge','',2.59108099999139085412e-02,NULL,0,NULL,NULL,NULL,'cpu.old-host',5226228074317377689,1.79852184907101106644e+09);
INSERT INTO "verdicts" VALUES(2,90,'pass','judge','',1.2076069999693572754e-03,NULL,0,NULL,NULL,NULL,'cpu.old-host',4979001045873897627,1.79852184921500539774e+09);
INSERT INTO "verdicts" VALUES(2,51,'crash','subject.forward','the subject died of SIGABRT',1.42637454999999135907e-01,NULL,1,'7ec25fd43b',NULL,'C++ Traceback (most recent call last):
------
0   paddle::outer(paddle::Tensor const&)
1   void phi::PlantedKernel<float, phi::CPUContext>(int)

','cpu.old-host',374286588751822803,1.79852184956801080702e+09);
INSERT INTO "verdicts" VALUES(2,53,'crash','subject.forward','the subject died of SIGABRT',0.0,NULL,1,'911767592e',NULL,'free(): invalid pointer
','cpu.old-host',374286588751822803,1.79852184956801080702e+09);
INSERT INTO "verdicts" VALUES(2,54,'timeout','subject.forward','the subject ran past the limit of 3 s',3.06115487500028393696e+00,NULL,1,'18ad92d326',NULL,NULL,'cpu.old-host',374286588751822803,1.79852185264298915865e+09);
INSERT INTO "verdicts" VALUES(2,67,'bad_config','config','paddle.no_such_operator does not exist in this build of Paddle',2.36384000004363770131e-04,NULL,1,'3257140749',NULL,NULL,'cpu.old-host',1704785903969051125,1.79852185276899933811e+09);
INSERT INTO "verdicts" VALUES(2,69,'pass','judge','',1.26737100003992964047e-03,NULL,0,NULL,NULL,NULL,'cpu.old-host',5015276491484023037,1.79852185287400770192e+09);
INSERT INTO "verdicts" VALUES(2,68,'pass','judge','',4.7488789999988512136e-02,NULL,0,NULL,NULL,NULL,'cpu.old-host',8953279274960345362,1.79852185298501110076e+09);
INSERT INTO "verdicts" VALUES(2,14,'mismatch','judge','output 0 has wrong values
worst at [1, 1] of [7, 3]: subject 4.948843955993652, reference -0.05115627869963646, float64 -0.0511562795916153
21 of 21 elements are off; that one by 9.51 of the values'' size, where 5.72e-06 is allowed',0.244598332999999,NULL,1,'62fefba689','{"where":"output 0","error":9.513333710256363,"allowance":5.7220458984375e-6}',NULL,'cpu.old-host',9131835558395680665,1.79852187100000095371e+09);
INSERT INTO "verdicts" VALUES(2,52,'crash','subject.forward','the subject died of SIGABRT',1.48112104000006183923e-01,NULL,1,'cd2bc8fe73',NULL,'C++ Traceback (most recent call last):
------
0   paddle::outer(paddle::Tensor const&)
1   phi::funcs::Inner<int>(long)

','cpu.old-host',6973366919102477805,1798521871.11201);
INSERT INTO "verdicts" VALUES(3,0,'pass','judge','',3.43235010000171314459e-02,NULL,0,NULL,'{"forward":{"dtype":"float32","max_abs_diff":0.0,"max_rel_diff":0.0},"backward":{"dtype":"float32","max_abs_diff":0.0,"max_rel_diff":0.0},"pairs":{"P1P2":[0.0,0.0],"P1P2B":[0.0,0.0],"T1T2":[0.0,0.0],"T1T2B":[0.0,0.0],"P1T1":[0.0,0.0],"P1T1B":[0.0,0.0],"P2T2":[0.0,0.0],"P2T2B":[0.0,0.0],"P1T2":[0.0,0.0],"P1T2B":[0.0,0.0],"P2T1":[0.0,0.0],"P2T1B":[0.0,0.0]},"dtype":"float32"}',NULL,'cpu.old-host',1137384170133767436,1.79852188424301886559e+09);
INSERT INTO "verdicts" VALUES(3,1,'unstable','judge','output 0 differs between two runs
first at [0] of [4]: 3.936856985092163, then 4.936857223510742
4 of 4 elements differ',1.45963080000228728749e-02,NULL,1,'85533ea7d9','{"where":"output 0","pairs":{"P1P2":[1.000000238418579,0.22950826399882857],"P1P2B":[0.0,0.0],"T1T2":[0.0,0.0],"T1T2B":[0.0,0.0],"P1T1":[1.0,0.42424279818116806],"P1T1B":[0.0,0.0],"P2T2":[2.000000238418579,0.8484854952149711],"P2T2B":[0.0,0.0],"P1T2":[1.0,0.42424279818116806],"P1T2B":[0.0,0.0],"P2T1":[2.000000238418579,0.8484854952149711],"P2T1B":[0.0,0.0]},"dtype":"float32"}',NULL,'cpu.old-host',1848180796680977514,1.7985218844389944076e+09);
INSERT INTO "verdicts" VALUES(3,2,'unstable','judge','gradient of x differs between two runs
first at [0] of [4]: 2.4168319702148438, then 3.222442626953125
4 of 4 elements differ',2.19415980000121635384e-02,NULL,1,'7d5d40930e','{"where":"gradient of x","pairs":{"P1P2":[0.0,0.0],"P1P2B":[0.8056106567382812,0.25000001571480324],"T1T2":[0.0,0.0],"T1T2B":[0.0,0.0],"P1T1":[0.0,0.0],"P1T1B":[0.8056106567382812,0.500000075778277],"P2T2":[0.0,0.0],"P2T2B":[1.6112213134765625,1.0],"P1T2":[0.0,0.0],"P1T2B":[0.8056106567382812,0.500000075778277],"P2T1":[0.0,0.0],"P2T1B":[1.6112213134765625,1.0]},"dtype":"float32"}',NULL,'cpu.old-host',1848180796680977514,1.7985218844389944076e+09);
INSERT INTO "verdicts" VALUES(3,3,'unstable','judge','the result has another structure in a second run',1.20271040000261564273e-02,NULL,1,'ebfdb4f048','{"pairs":{"P1P2":[0.0,0.0],"P1P2B":[1.4563403129577637,34.66992565100641],"T1T2":[0.0,0.0],"T1T2B":[0.0,0.0],"P1T1":[0.0,0.0],"P1T1B":[1.4563403129577637,34.66992565100641],"P2T2":[0.0,0.0],"P2T2B":[0.0,0.0],"P1T2":[0.0,0.0],"P1T2B":[1.4563403129577637,34.66992565100641],"P2T1":[0.0,0.0],"P2T1B":[0.0,0.0]},"dtype":"float32"}',NULL,'cpu.old-host',1848180796680977514,1.7985218844389944076e+09);
INSERT INTO "verdicts" VALUES(3,4,'unstable','subject.forward','only one of two runs raised
ValueError: not now',1.05212479999181596213e-02,NULL,1,'4a2179f343','{"pairs":{"T1T2":[0.0,0.0],"T1T2B":[0.0,0.0],"P2T2":[0.0,0.0],"P2T2B":[0.0,0.0],"P2T1":[0.0,0.0],"P2T1B":[0.0,0.0]},"dtype":null}',NULL,'cpu.old-host',1848180796680977514,1.7985218844389944076e+09);
INSERT INTO "verdicts" VALUES(3,5,'mismatch','judge','output 0 differs by more than the stated tolerance
first at [0] of [4]: subject 5.220250606536865, reference 3.4801671504974365
4 of 4 elements are off by atol=0.01, rtol=0',1.52543250000007901689e-02,NULL,1,'275a8cfda7','{"forward":{"dtype":"float32","max_abs_diff":1.8999779224395752,"max_rel_diff":0.5},"backward":{"dtype":"float32","max_abs_diff":0.9332687854766846,"max_rel_diff":0.5000000888812254},"where":"output 0","pairs":{"P1P2":[0.0,0.0],"P1P2B":[0.0,0.0],"T1T2":[0.0,0.0],"T1T2B":[0.0,0.0],"P1T1":[1.8999779224395752,0.5],"P1T1B":[0.9332687854766846,0.5000000888812254],"P2T2":[1.8999779224395752,0.5],"P2T2B":[0.9332687854766846,0.5000000888812254],"P1T2":[1.8999779224395752,0.5],"P1T2B":[0.9332687854766846,0.5000000888812254],"P2T1":[1.8999779224395752,0.5],"P2T1B":[0.9332687854766846,0.5000000888812254]},"dtype":"float32"}',NULL,'cpu.old-host',1848180796680977514,1.7985218844389944076e+09);
INSERT INTO "verdicts" VALUES(3,6,'mismatch','judge','gradient of x differs by more than the stated tolerance
first at [0] of [4]: subject -4.958852767944336, reference -1.1019673347473145
4 of 4 elements are off by atol=0.01, rtol=0',1.38098909999371244339e-02,NULL,1,'960f48a11f','{"forward":{"dtype":"float32","max_abs_diff":0.0,"max_rel_diff":0.0},"backward":{"dtype":"float32","max_abs_diff":5.303927898406982,"max_rel_diff":3.500000085700804},"where":"gradient of x","pairs":{"P1P2":[0.0,0.0],"P1P2B":[0.0,0.0],"T1T2":[0.0,0.0],"T1T2B":[0.0,0.0],"P1T1":[0.0,0.0],"P1T1B":[5.303927898406982,3.500000085700804],"P2T2":[0.0,0.0],"P2T2B":[5.303927898406982,3.500000085700804],"P1T2":[0.0,0.0],"P1T2B":[5.303927898406982,3.500000085700804],"P2T1":[0.0,0.0],"P2T1B":[5.303927898406982,3.500000085700804]},"dtype":"float32"}',NULL,'cpu.old-host',1848180796680977514,1.7985218844389944076e+09);
INSERT INTO "verdicts" VALUES(4,0,'pass','judge','',1.91078699999707168899e-02,NULL,0,NULL,NULL,NULL,'cpu.old-host',1600861648514817613,1.79852189247898316386e+09);
CREATE TABLE workers (
	id TEXT NOT NULL, 
	device_id TEXT NOT NULL, 
	pool TEXT NOT NULL, 
	build TEXT NOT NULL, 
	slots INTEGER NOT NULL, 
	pid INTEGER NOT NULL, 
	pid_namespace BIGINT NOT NULL, 
	seen_at DOUBLE NOT NULL, 
	stopping BOOLEAN NOT NULL, 
	paused_until DOUBLE NOT NULL, 
	note TEXT, 
	restarts INTEGER NOT NULL, 
	CONSTRAINT workers_pkey PRIMARY KEY (id), 
	CONSTRAINT workers_device_id_fkey FOREIGN KEY(device_id) REFERENCES devices (id) ON DELETE CASCADE
);
CREATE INDEX history_by_case ON history (run_id, position);
CREATE INDEX runs_by_state ON runs (state);
CREATE INDEX verdicts_failing ON verdicts (run_id, finished_at) WHERE fails = true;
CREATE INDEX batches_by_need ON batches (run_id, heavy, estimate);
CREATE INDEX batches_in_order ON batches (run_id, heavy, frugal, id);
CREATE INDEX batches_parked ON batches (run_id) WHERE parked IS NOT NULL;
CREATE TRIGGER verdicts_need_a_lease BEFORE INSERT ON verdicts
WHEN NOT EXISTS (SELECT 1 FROM leases WHERE token = NEW.token AND run_id = NEW.run_id)
BEGIN SELECT RAISE(ABORT, 'a verdict needs the token of a current lease'); END;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('runs',5);
INSERT INTO "sqlite_sequence" VALUES('batches',23);
INSERT INTO "sqlite_sequence" VALUES('leases',24);
COMMIT;
