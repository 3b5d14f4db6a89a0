SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE FUNCTION public.require_lease() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
DECLARE writer record;
BEGIN
    FOR writer IN SELECT DISTINCT run_id, token FROM written LOOP
        PERFORM FROM leases WHERE token = writer.token AND run_id = writer.run_id FOR SHARE;
        IF NOT FOUND THEN
            RAISE 'a verdict needs the token of a current lease' USING ERRCODE = 'foreign_key_violation';
        END IF;
    END LOOP;
    RETURN NULL;
END $$;


SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);


CREATE TABLE public.batches (
    id bigint NOT NULL,
    run_id integer NOT NULL,
    positions json NOT NULL,
    size integer NOT NULL,
    estimate bigint NOT NULL,
    floor bigint NOT NULL,
    heavy boolean NOT NULL,
    alone boolean NOT NULL,
    frugal boolean NOT NULL,
    slow boolean NOT NULL,
    demoted boolean NOT NULL,
    kills integer NOT NULL,
    parked text,
    lease_id bigint
);


CREATE SEQUENCE public.batches_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


ALTER SEQUENCE public.batches_id_seq OWNED BY public.batches.id;


CREATE TABLE public.cases (
    run_id integer NOT NULL,
    "position" integer NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    api text NOT NULL,
    line text NOT NULL,
    problem text,
    estimate bigint NOT NULL,
    floor bigint NOT NULL
);


CREATE TABLE public.devices (
    id text NOT NULL,
    host text NOT NULL,
    kind text NOT NULL,
    number integer NOT NULL,
    name text NOT NULL,
    total bigint NOT NULL,
    free bigint NOT NULL,
    sampled_at double precision NOT NULL,
    state text NOT NULL,
    note text,
    outside_kills integer NOT NULL,
    killed_at double precision NOT NULL,
    paused_until double precision NOT NULL,
    served json NOT NULL,
    waiting json NOT NULL,
    claimed_by text,
    claim bigint NOT NULL,
    claimed_until double precision NOT NULL
);


CREATE TABLE public.history (
    id bigint NOT NULL,
    run_id integer NOT NULL,
    "position" integer NOT NULL,
    verdict text NOT NULL,
    stage text NOT NULL,
    message text NOT NULL,
    seconds double precision NOT NULL,
    flaky text,
    fails boolean NOT NULL,
    group_id text,
    details text,
    output text,
    device text NOT NULL,
    token bigint NOT NULL,
    finished_at double precision NOT NULL
);


CREATE SEQUENCE public.history_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


ALTER SEQUENCE public.history_id_seq OWNED BY public.history.id;


CREATE TABLE public.holdings (
    lease_id bigint NOT NULL,
    device_id text NOT NULL,
    promised bigint NOT NULL,
    taken bigint NOT NULL,
    peak bigint NOT NULL
);


CREATE TABLE public.leases (
    id bigint NOT NULL,
    run_id integer,
    device_id text NOT NULL,
    pool text NOT NULL,
    heavy boolean NOT NULL,
    alone boolean NOT NULL,
    whole boolean NOT NULL,
    largest_device bigint NOT NULL,
    token bigint,
    worker_id text,
    expires_at double precision NOT NULL,
    published_at double precision,
    writes integer NOT NULL,
    progress text,
    retired text
);


CREATE SEQUENCE public.leases_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


ALTER SEQUENCE public.leases_id_seq OWNED BY public.leases.id;


CREATE TABLE public.peaks (
    course text NOT NULL,
    api text NOT NULL,
    band integer NOT NULL,
    ratio double precision NOT NULL
);


CREATE TABLE public.reaper (
    id integer NOT NULL,
    seen_at double precision NOT NULL
);


CREATE TABLE public.runs (
    id integer NOT NULL,
    name text NOT NULL,
    options json NOT NULL,
    pool text NOT NULL,
    priority integer NOT NULL,
    state text NOT NULL,
    note text,
    build text,
    device_kind text,
    plugin_digest text,
    expect_build text,
    links json,
    selection text,
    gate json,
    loaded boolean NOT NULL,
    cases integer NOT NULL,
    next_position integer NOT NULL,
    skipped integer NOT NULL,
    duplicates integer NOT NULL,
    unestimated integer NOT NULL,
    outside_kills integer NOT NULL,
    created_at double precision NOT NULL,
    deadline_at double precision,
    blocked_since double precision
);


CREATE SEQUENCE public.runs_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


ALTER SEQUENCE public.runs_id_seq OWNED BY public.runs.id;


CREATE TABLE public.tallies (
    run_id integer NOT NULL,
    verdict text NOT NULL,
    flaky text NOT NULL,
    cases integer NOT NULL,
    first_at double precision NOT NULL,
    last_at double precision NOT NULL
);


CREATE TABLE public.verdicts (
    run_id integer NOT NULL,
    "position" integer NOT NULL,
    verdict text NOT NULL,
    stage text NOT NULL,
    message text NOT NULL,
    seconds double precision NOT NULL,
    flaky text,
    fails boolean NOT NULL,
    group_id text,
    details text,
    output text,
    device text NOT NULL,
    token bigint NOT NULL,
    finished_at double precision NOT NULL
);


CREATE TABLE public.workers (
    id text NOT NULL,
    device_id text NOT NULL,
    pool text NOT NULL,
    build text NOT NULL,
    slots integer NOT NULL,
    pid integer NOT NULL,
    pid_namespace bigint NOT NULL,
    seen_at double precision NOT NULL,
    stopping boolean NOT NULL,
    paused_until double precision NOT NULL,
    note text,
    restarts integer NOT NULL
);


ALTER TABLE ONLY public.batches ALTER COLUMN id SET DEFAULT nextval('public.batches_id_seq'::regclass);


ALTER TABLE ONLY public.history ALTER COLUMN id SET DEFAULT nextval('public.history_id_seq'::regclass);


ALTER TABLE ONLY public.leases ALTER COLUMN id SET DEFAULT nextval('public.leases_id_seq'::regclass);


ALTER TABLE ONLY public.runs ALTER COLUMN id SET DEFAULT nextval('public.runs_id_seq'::regclass);


INSERT INTO public.alembic_version VALUES ('0001');


INSERT INTO public.batches VALUES (23, 4, '[1]', 1, 17994625024, 84, true, false, true, true, false, 0, NULL, NULL);
INSERT INTO public.batches VALUES (24, 4, '[4]', 1, 3024, 84, false, false, false, false, false, 0, NULL, NULL);


INSERT INTO public.cases VALUES (1, 0, '5b41e70b796ea163a927', 'paddle.cos', 'paddle.cos(Tensor([7, 3],"float32"), )', NULL, 3024, 84);
INSERT INTO public.cases VALUES (1, 1, 'c070846d10e89f0fa00c', 'paddle.abs', 'paddle.abs(Tensor([5001, 5003],"float32"), )', NULL, 3348443792, 100080012);
INSERT INTO public.cases VALUES (2, 0, '688555dba7e31bead33d', 'paddle.abs', 'paddle.abs(Tensor([7, 3],"float32"), )', NULL, 3024, 84);
INSERT INTO public.cases VALUES (2, 1, '8a123f251b9a0c3954bb', 'paddle.abs', 'paddle.abs(x=Tensor([],"int32"), )', NULL, 117, 4);
INSERT INTO public.cases VALUES (2, 2, 'beaf22e26697d230298f', 'paddle.Tensor.abs', 'paddle.Tensor.abs(Tensor(paddle.Size([14//2, 2*3]),"int64"), )', NULL, 5846, 336);
INSERT INTO public.cases VALUES (2, 3, 'cb99ea6c4161e86c7ff1', 'paddle.abs', 'paddle.abs(Tensor([7, 3],"float32",place=Place(cpu),is_contiguous=False,strides=[1,7]), )', NULL, 3024, 84);
INSERT INTO public.cases VALUES (2, 4, 'a1bc3a9957755bb2a2e5', 'paddle.sum', 'paddle.sum(Tensor([7, 3],"float32"), keepdim=True, axis=list[0,-1,], dtype=None, )', NULL, 3024, 84);
INSERT INTO public.cases VALUES (2, 5, '3dbc121329d8fd7af4e1', 'paddle.reshape', 'paddle.reshape(Tensor([7, 3],"float32"), tuple(3,7,), )', NULL, 2956, 84);
INSERT INTO public.cases VALUES (2, 6, '04c6cef3e1b3a6efdd0e', 'paddle.cast', 'paddle.cast(Tensor([7],"float32"), Dtype(float64), )', NULL, 1848, 28);
INSERT INTO public.cases VALUES (2, 7, 'bec01511c98f1cda0f3b', 'paddle.cast', 'paddle.cast(Tensor([7],"float32"), VarType(float64), )', NULL, 1848, 28);
INSERT INTO public.cases VALUES (2, 8, 'bf3e2a0d41960d792b26', 'paddle.cast', 'paddle.cast(Tensor([7],"float32"), type(numpy.float64), )', NULL, 1848, 28);
INSERT INTO public.cases VALUES (2, 9, '37dce3a8d5e020d7114f', 'paddle.cast', 'paddle.cast(Tensor([7],"float32"), ''float64'', )', NULL, 1848, 28);
INSERT INTO public.cases VALUES (2, 10, '9331b2e15f12cc78f1a0', 'paddle.clip', 'paddle.clip(Tensor([7],"float32"), -math.inf, .5, )', NULL, 1008, 28);
INSERT INTO public.cases VALUES (2, 11, 'd0d0605d3364b1de51af', 'paddle.Tensor.__getitem__', 'paddle.Tensor.__getitem__(Tensor([7, 3],"float32"), tuple(Ellipsis,slice(None,-1,None),), )', NULL, 2486, 84);
INSERT INTO public.cases VALUES (2, 12, 'eaaa76357077acc2d607', 'paddle.Tensor.__mul__', 'paddle.Tensor.__mul__(Tensor([7],"complex64"), complex(0.5,1e-06), )', NULL, 1344, 56);
INSERT INTO public.cases VALUES (2, 13, '59e190a27e728be48c1a', 'paddle._C_ops._run_custom_op', 'paddle._C_ops._run_custom_op("right", Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 14, '5b41e70b796ea163a927', 'paddle.cos', 'paddle.cos(Tensor([7, 3],"float32"), )', NULL, 3024, 84);
INSERT INTO public.cases VALUES (2, 15, '207cb4118419edee96fa', 'paddle.wrong_values', 'paddle.wrong_values(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 16, '4395fa79f48029578231', 'paddle.wrong_values', 'paddle.wrong_values(Tensor([2, 3],"float64"), )', NULL, 536870912, 48);
INSERT INTO public.cases VALUES (2, 17, '098c0f4b30ff55c28df8', 'paddle.Tensor.wrong_values', 'paddle.Tensor.wrong_values(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 18, '519ca9abbb56e90904c4', 'paddle._C_ops._run_custom_op', 'paddle._C_ops._run_custom_op("wrong", Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 19, '088f392d3ce87d193eda', 'paddle.wrong_second', 'paddle.wrong_second(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 20, '7ef0fd6e6bdf36dba171', 'paddle.wrong_integers', 'paddle.wrong_integers(Tensor([4],"int64"), )', NULL, 536870912, 32);
INSERT INTO public.cases VALUES (2, 21, '3033596b6c1f227e500a', 'paddle.imprecise', 'paddle.imprecise(Tensor([4],"float64"), )', NULL, 536870912, 32);
INSERT INTO public.cases VALUES (2, 22, '88259f4601e293e05474', 'paddle.gives_nan', 'paddle.gives_nan(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 23, '9c0f7fea7ef854aeeaef', 'paddle.gives_infinity', 'paddle.gives_infinity(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 24, 'c346d7fa430e03293795', 'paddle.gives_finite', 'paddle.gives_finite(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 25, '984e2ee4ce1eb2d678a0', 'paddle.wrong_when_empty', 'paddle.wrong_when_empty(Tensor([0, 3],"float32"), )', NULL, 536870912, 0);
INSERT INTO public.cases VALUES (2, 26, '6d18eecbb2b9cd9553e3', 'paddle.wrong_shape', 'paddle.wrong_shape(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 27, 'ce9b8d61a703cae78ae0', 'paddle.wrong_dtype', 'paddle.wrong_dtype(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 28, '59f14ddbbd57cf61e86c', 'paddle.wrong_type', 'paddle.wrong_type(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 29, 'b5a82b3441d038e66eed', 'paddle.wrong_structure', 'paddle.wrong_structure(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 30, '20ce8cb51fbd9b15e00f', 'paddle.wrong_number', 'paddle.wrong_number(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 31, 'b653f2368eb786c5af31', 'paddle.wrong_gradient', 'paddle.wrong_gradient(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 32, '053c6b9599968d396ac9', 'paddle.nan_gradient', 'paddle.nan_gradient(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 33, 'ebcfc166c22bf84cca8d', 'paddle.imprecise_gradient', 'paddle.imprecise_gradient(Tensor([4],"float64"), )', NULL, 536870912, 32);
INSERT INTO public.cases VALUES (2, 34, 'fdba624cad2d0741d123', 'paddle.missing_gradient', 'paddle.missing_gradient(Tensor([4],"float32"), Tensor([4],"float32"), )', NULL, 536870912, 32);
INSERT INTO public.cases VALUES (2, 35, 'df72896c8700ba57beb5', 'paddle.wrong_in_list', 'paddle.wrong_in_list(list[Tensor([64],"float32"),Tensor([64],"float32"),], )', NULL, 536870912, 512);
INSERT INTO public.cases VALUES (2, 36, '6b0957cae1cbe0178556', 'paddle.changes_input', 'paddle.changes_input(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 37, '49169cc684f23cf6dca7', 'paddle.not_written_', 'paddle.not_written_(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 38, 'ee0445d963ce0cb60653', 'paddle.wrong_write', 'paddle.wrong_write(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 39, 'c089e898f7bc2fec553f', 'paddle.not_sorted', 'paddle.not_sorted(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 40, 'd543edf15eabbe4cd5f2', 'paddle.not_close', 'paddle.not_close(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 41, '269ed8bc57d360899fe9', 'paddle.raises', 'paddle.raises(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 42, '601b8e52615603c1b372', 'paddle.raises_at_length', 'paddle.raises_at_length(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 43, 'fafbea757da64fe89d71', 'paddle.gradient_raises', 'paddle.gradient_raises(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 44, '2ba74ded4240a9bfb400', 'paddle.not_built', 'paddle.not_built(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 45, '69c636ea4fcd9c11124b', 'paddle.refused', 'paddle.refused(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 46, '938417aabe0f2641655c', 'paddle.unjudged', 'paddle.unjudged(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 47, '80195f23aa771285b304', 'paddle.bad_reference', 'paddle.bad_reference(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 48, '337591b048d678d61dff', 'paddle.segfault', 'paddle.segfault(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 49, '4e3b6ca27bb22aee73dc', 'paddle.exits', 'paddle.exits(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 50, '47c3b507665fee73fbf0', 'paddle.dies_once', 'paddle.dies_once(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 51, '073d7b5759b57bdd9337', 'paddle.dies_in_phi', 'paddle.dies_in_phi(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 52, 'a353166f237c2458bb15', 'paddle.dies_elsewhere', 'paddle.dies_elsewhere(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 53, '1d82d07dbec84be73ae3', 'paddle.breaks_heap', 'paddle.breaks_heap(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 54, '132d227c3a69b280a326', 'paddle.hangs', 'paddle.hangs(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 55, '1449dec9416cdf7177a5', 'paddle.abs', 'paddle.abs(Tensor([7, 3],"float32"', 'column 35: the line is cut short: expected '','' or '')''', 0, 0);
INSERT INTO public.cases VALUES (2, 56, '46d3ae7709ea3dd73a2a', 'paddle.abs', 'paddle.abs(Tensor([4],"float33"), )', 'column 23: expected a dtype in quotes, such as "float32", found ''"float33"''', 0, 0);
INSERT INTO public.cases VALUES (2, 57, '4930666f8f80f3100942', 'paddle.abs', 'paddle.abs(Tensor([-7],"float32"), )', 'column 21: expected a whole number from 0 to 2^63 - 1, found ''7''', 0, 0);
INSERT INTO public.cases VALUES (2, 58, '9f45eb837b571fec8781', 'paddle.abs', 'paddle.abs(x=1, x=2, )', 'column 17: the argument x is given twice', 0, 0);
INSERT INTO public.cases VALUES (2, 59, 'bd9bad19bb6c3b0286aa', 'paddle.abs', 'paddle.abs(x=1, 2, )', 'column 17: a positional argument follows a named one', 0, 0);
INSERT INTO public.cases VALUES (2, 60, 'ce02f493403fc527cf3e', 'paddle.abs', 'paddle.abs(7 7, )', 'column 14: expected '','' or '')'', found ''7''', 0, 0);
INSERT INTO public.cases VALUES (2, 61, '440a0c5b5dbf63547791', 'paddle.abs', 'paddle.abs(what, )', 'column 12: expected a value, found ''what''', 0, 0);
INSERT INTO public.cases VALUES (2, 62, '286c8a8334e82c7a7bc1', 'paddle.abs', 'paddle.abs(Tensor([7//0],"float32"), )', 'column 23: a size is divided by zero', 0, 0);
INSERT INTO public.cases VALUES (2, 63, '35ab00a46738ba207441', 'paddle.abs', 'paddle.abs(Tensor([7],"float32",strides=[1,1]), )', 'column 45: 2 strides are given for 1 dimensions', 0, 0);
INSERT INTO public.cases VALUES (2, 64, 'fa8eb7cfd5e033e30ba9', 'paddle.abs', 'paddle.abs(Tensor([7],"float32",colour=1), )', 'column 33: expected place, is_contiguous or strides, found ''colour''', 0, 0);
INSERT INTO public.cases VALUES (2, 65, '241537682e188ddd83ce', 'paddle.abs', 'paddle.abs(Tensor([7],"float32"), ) paddle.abs(Tensor([7],"float32"), )', 'column 37: a second call starts here: put each on a line of its own', 0, 0);
INSERT INTO public.cases VALUES (2, 66, '259f2ef2a10b66ae9271', 'paddle.os.getcwd', 'paddle.os.getcwd(7, )', 'column 1: paddle.os.getcwd is not in one of Paddle''s operator modules, so a line may not call it', 0, 0);
INSERT INTO public.cases VALUES (2, 67, 'ff09ebbf34146199fa45', 'paddle.no_such_operator', 'paddle.no_such_operator(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 68, '279cc2ec6476a6a4c65d', 'paddle.own_domain', 'paddle.own_domain(Tensor([4],"float32"), 1, )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 69, '7829b8c8496ce8a1d156', 'paddle.anything', 'paddle.anything(Tensor([32],"float32"), )', NULL, 536870912, 128);
INSERT INTO public.cases VALUES (2, 70, '415a1764de9afc15129f', 'paddle.positive', 'paddle.positive(Tensor([32],"float32"), )', NULL, 4608, 128);
INSERT INTO public.cases VALUES (2, 71, '4f48b966194cb28487b5', 'paddle.above', 'paddle.above(Tensor([32],"float32"), )', NULL, 536870912, 128);
INSERT INTO public.cases VALUES (2, 72, 'd8632b90cc90594b6a5f', 'paddle.between', 'paddle.between(Tensor([32],"float32"), )', NULL, 536870912, 128);
INSERT INTO public.cases VALUES (2, 73, 'e0d31471aaf95823d783', 'paddle.probabilities', 'paddle.probabilities(Tensor([32],"float32"), )', NULL, 536870912, 128);
INSERT INTO public.cases VALUES (2, 74, '6d058757888456f53292', 'paddle.gaussian', 'paddle.gaussian(Tensor([32],"float32"), )', NULL, 536870912, 128);
INSERT INTO public.cases VALUES (2, 75, '5ac2a47d2b5ee89682f7', 'paddle.one_of', 'paddle.one_of(Tensor([32],"float32"), )', NULL, 536870912, 128);
INSERT INTO public.cases VALUES (2, 76, '89eb6994de7abbc3c958', 'paddle.constant', 'paddle.constant(Tensor([32],"float32"), )', NULL, 536870912, 128);
INSERT INTO public.cases VALUES (2, 77, 'd96f7af9041e4a6d44f9', 'paddle.not_zero', 'paddle.not_zero(Tensor([2000],"int64"), )', NULL, 536870912, 16000);
INSERT INTO public.cases VALUES (2, 78, '42d1163ab3b8c658266b', 'paddle.distinct', 'paddle.distinct(Tensor([150],"int64"), )', NULL, 536870912, 1200);
INSERT INTO public.cases VALUES (2, 79, 'df64b4cbc5f177203de3', 'paddle.indices', 'paddle.indices(Tensor([3],"int64"), Tensor([3],"float32"), )', NULL, 536870912, 36);
INSERT INTO public.cases VALUES (2, 80, '99d26cb23883fd6498f4', 'paddle.below', 'paddle.below(Tensor([32],"int64"), )', NULL, 536870912, 256);
INSERT INTO public.cases VALUES (2, 81, '560e18c8403a37eac7ef', 'paddle.axes', 'paddle.axes(Tensor([2],"int64"), Tensor([3, 3],"float32"), )', NULL, 536870912, 52);
INSERT INTO public.cases VALUES (2, 82, '2701e6d3ab6117c4da98', 'paddle.rows_of_one', 'paddle.rows_of_one(Tensor([5, 5],"float32"), )', NULL, 536870912, 100);
INSERT INTO public.cases VALUES (2, 83, '694231ebd5928e6ece9e', 'paddle.well_conditioned', 'paddle.well_conditioned(Tensor([5, 5],"float32"), )', NULL, 536870912, 100);
INSERT INTO public.cases VALUES (2, 84, 'de2917cc69bd13097a93', 'paddle.positive_definite', 'paddle.positive_definite(Tensor([5, 5],"float32"), )', NULL, 536870912, 100);
INSERT INTO public.cases VALUES (2, 85, 'fded136eb4b05dfebb5b', 'paddle.marked', 'paddle.marked(Tensor([5, 5],"float32"), )', NULL, 536870912, 100);
INSERT INTO public.cases VALUES (2, 86, 'dbad9a7f6d23821b67ae', 'paddle.is_coo', 'paddle.is_coo(Tensor([5, 5],"float32"), )', NULL, 536870912, 100);
INSERT INTO public.cases VALUES (2, 87, '9b0a4d5ca7685160b35c', 'paddle.larger', 'paddle.larger(Tensor([4],"float32"), Tensor([4],"float32"), )', NULL, 536870912, 32);
INSERT INTO public.cases VALUES (2, 88, '5c3ec52f64a3e1c8efdd', 'paddle.helped', 'paddle.helped(Tensor([4],"float32"), 3, )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 89, '1e17d95ba059478f2457', 'paddle.by_domains', 'paddle.by_domains(Tensor([32],"float32"), )', NULL, 536870912, 128);
INSERT INTO public.cases VALUES (2, 90, '532401df509bad4e7cc2', 'paddle.together', 'paddle.together(Tensor([4],"float32"), Tensor([4],"float32"), )', NULL, 536870912, 32);
INSERT INTO public.cases VALUES (2, 91, '53480872ab364d850d96', 'paddle.not_exact', 'paddle.not_exact(Tensor([4],"float64"), )', NULL, 536870912, 32);
INSERT INTO public.cases VALUES (2, 92, '37245e16f8ae9d1fc3df', 'paddle.many_terms', 'paddle.many_terms(Tensor([4],"float64"), )', NULL, 536870912, 32);
INSERT INTO public.cases VALUES (2, 93, 'd6d37cfdf2599a7ee1aa', 'paddle.gradient_terms', 'paddle.gradient_terms(Tensor([4],"float64"), )', NULL, 536870912, 32);
INSERT INTO public.cases VALUES (2, 94, '08e554e4f7335e3179e1', 'paddle.no_gradient', 'paddle.no_gradient(Tensor([4],"float32"), Tensor([4],"float32"), )', NULL, 536870912, 32);
INSERT INTO public.cases VALUES (2, 95, 'f8d2df3e89f5743d81b7', 'paddle.writes', 'paddle.writes(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 96, '1a71330138bea5e5d5f0', 'paddle.target_', 'paddle.target_(Tensor([4],"float32"), Tensor([4],"float32"), )', NULL, 536870912, 32);
INSERT INTO public.cases VALUES (2, 97, 'ab08241d4f44b470bff4', 'paddle.rounds', 'paddle.rounds(Tensor([4],"float64"), 0.1, )', NULL, 536870912, 32);
INSERT INTO public.cases VALUES (2, 98, '9d5c29e34e48cf0af59a', 'paddle.coarse', 'paddle.coarse(Tensor([4],"float64"), )', NULL, 536870912, 32);
INSERT INTO public.cases VALUES (2, 99, '8e8727b5755a113d8025', 'paddle.shape_only', 'paddle.shape_only(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 100, '4495818690d209888d62', 'paddle.sized', 'paddle.sized(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 101, '32cf0172969beb1e2b35', 'paddle.aliased', 'paddle.aliased(data=Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 102, 'ec09b70b757962ff2dba', 'paddle.evaluated', 'paddle.evaluated(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 103, 'c31046cf26d2f2626f5c', 'paddle.Tensor.evaluated', 'paddle.Tensor.evaluated(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 104, '0a3fc2768bfe10ddc294', 'paddle.unshared', 'paddle.unshared(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 105, '7a49fcb037d7610b019e', 'paddle.Tensor.unshared', 'paddle.Tensor.unshared(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 106, 'cb98f608c9692838e31d', 'paddle.by_properties', 'paddle.by_properties(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (2, 107, '446a45502bffde2e7f47', 'paddle.by_statistics', 'paddle.by_statistics(Tensor([500],"float32"), )', NULL, 536870912, 2000);
INSERT INTO public.cases VALUES (3, 0, '688555dba7e31bead33d', 'paddle.abs', 'paddle.abs(Tensor([7, 3],"float32"), )', NULL, 3528, 84);
INSERT INTO public.cases VALUES (3, 1, '897530ce051deda8625e', 'paddle.drifts', 'paddle.drifts(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (3, 2, 'a07755df654717fb73b2', 'paddle.gradient_drifts', 'paddle.gradient_drifts(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (3, 3, '57a1e54cc69e2eb148f3', 'paddle.structure_drifts', 'paddle.structure_drifts(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (3, 4, 'd4d384308dd7ea569d41', 'paddle.raises_by_turns', 'paddle.raises_by_turns(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (3, 5, '207cb4118419edee96fa', 'paddle.wrong_values', 'paddle.wrong_values(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (3, 6, 'b653f2368eb786c5af31', 'paddle.wrong_gradient', 'paddle.wrong_gradient(Tensor([4],"float32"), )', NULL, 536870912, 16);
INSERT INTO public.cases VALUES (4, 0, 'b3fa4c5bb7b05a3893ac', 'paddle.add', 'paddle.add(Tensor([7, 3],"float32"), Tensor([3],"float32"), )', NULL, 3096, 96);
INSERT INTO public.cases VALUES (4, 1, 'bb06b9c1298b58c67582', 'paddle.neg', 'paddle.neg(Tensor([7, 3],"float32"), )', NULL, 3024, 84);
INSERT INTO public.cases VALUES (4, 4, '688555dba7e31bead33d', 'paddle.abs', 'paddle.abs(Tensor([7, 3],"float32"), )', NULL, 3024, 84);


INSERT INTO public.devices VALUES ('cpu.old-host', 'old-host', 'cpu', 0, 'host memory', 25273536512, 20062490624, 1798522080.960331, 'ready', NULL, 0, 0, 0, '["4:light", "4:heavy"]', '{}', NULL, 0, 0);


INSERT INTO public.history VALUES (1, 2, 14, 'mismatch', 'judge', 'output 0 has wrong values
worst at [1, 1] of [7, 3]: subject 4.948843955993652, reference -0.05115627869963646, float64 -0.0511562795916153
21 of 21 elements are off; that one by 9.51 of the values'' size, where 5.72e-06 is allowed', 0.05282958299994789, NULL, true, '62fefba689', '{"where":"output 0","error":9.513333710256363,"allowance":5.7220458984375e-6}', NULL, 'cpu.old-host', 8902615715320063162, 1798522005.4594);
INSERT INTO public.history VALUES (2, 2, 52, 'crash', 'subject.forward', 'the subject died of SIGABRT', 0, NULL, true, 'cd2bc8fe73', NULL, 'C++ Traceback (most recent call last):
------
0   paddle::outer(paddle::Tensor const&)
1   phi::funcs::Inner<int>(long)

', 'cpu.old-host', 8597696370515521127, 1798522009.629421);
INSERT INTO public.history VALUES (3, 2, 14, 'mismatch', 'judge', 'output 0 has wrong values
worst at [1, 1] of [7, 3]: subject 4.948843955993652, reference -0.05115627869963646, float64 -0.0511562795916153
21 of 21 elements are off; that one by 9.51 of the values'' size, where 5.72e-06 is allowed', 0.25455590499996106, NULL, true, '62fefba689', '{"where":"output 0","error":9.513333710256363,"allowance":5.7220458984375e-6}', NULL, 'cpu.old-host', 2351157946135309964, 1798522038.973677);
INSERT INTO public.history VALUES (4, 2, 52, 'crash', 'subject.forward', 'the subject died of SIGABRT', 0, NULL, true, 'cd2bc8fe73', NULL, 'C++ Traceback (most recent call last):
------
0   paddle::outer(paddle::Tensor const&)
1   phi::funcs::Inner<int>(long)

', 'cpu.old-host', 772441569576862066, 1798522039.215658);


INSERT INTO public.peaks VALUES ('accuracy normal paddle torch backward', 'paddle.abs', 16, 0.2744580136586626);


INSERT INTO public.reaper VALUES (1, 1798522079.038154);


INSERT INTO public.runs VALUES (1, 'before', '{"check": "accuracy", "subject": "paddle", "reference": "torch", "inputs": "normal", "seed": 0, "timeout": 600.0, "backward": true, "amp": false, "atol": null, "rtol": null, "bitwise": false, "thresholds": {}, "max_ratio": null, "measure_only": false, "record": null, "dual_gpu": false, "sanitizer": [], "env": {}, "plugins": ["planted"], "workload": null}', 'local:before', 0, 'done', NULL, 'paddle=3.3.1@7688495538f4d6c1893f084dd238a402e8f68ab6 torch=2.13.0+cpu', 'cpu', '2a1605915cdc8552', NULL, NULL, NULL, '{"min_checked": 0.5}', true, 2, 2, 0, 0, 0, 0, 1798521965.462043, NULL, NULL);
INSERT INTO public.runs VALUES (2, 'accuracy', '{"check": "accuracy", "subject": "paddle", "reference": "torch", "inputs": "normal", "seed": 0, "timeout": 3.0, "backward": true, "amp": false, "atol": null, "rtol": null, "bitwise": false, "thresholds": {}, "max_ratio": null, "measure_only": false, "record": null, "dual_gpu": false, "sanitizer": [], "env": {}, "plugins": ["planted", "whole_kit"], "workload": null}', 'local:accuracy', 0, 'done', NULL, 'paddle=3.3.1@7688495538f4d6c1893f084dd238a402e8f68ab6 torch=2.13.0+cpu', 'cpu', 'c62c81853939eac4', NULL, NULL, NULL, '{"min_checked": 0.25, "baseline": "before", "known": "accuracy-by-group.known"}', true, 108, 108, 6, 0, 81, 0, 1798521993.693528, NULL, 1798522040.549162);
INSERT INTO public.runs VALUES (4, 'unfinished', '{"check": "accuracy", "subject": "torch", "reference": "torch", "inputs": "normal", "seed": 0, "timeout": 600.0, "backward": true, "amp": false, "atol": null, "rtol": null, "bitwise": false, "thresholds": {}, "max_ratio": null, "measure_only": false, "record": null, "dual_gpu": false, "sanitizer": [], "env": {}, "plugins": ["hungry"], "workload": null}', 'default', 0, 'cancelled', 'it was cancelled', 'paddle=3.3.1@7688495538f4d6c1893f084dd238a402e8f68ab6 torch=2.13.0+cpu', 'cpu', '814db1a6515efd23', NULL, NULL, NULL, '{"min_checked": 0.5}', true, 3, 5, 0, 0, 0, 0, 1798522070.713534, NULL, NULL);
INSERT INTO public.runs VALUES (3, 'stability', '{"check": "stability", "subject": "paddle", "reference": "torch", "inputs": "normal", "seed": 0, "timeout": 600.0, "backward": true, "amp": false, "atol": 0.01, "rtol": null, "bitwise": false, "thresholds": {}, "max_ratio": null, "measure_only": false, "record": null, "dual_gpu": false, "sanitizer": [], "env": {}, "plugins": ["planted"], "workload": null}', 'local:stability', 0, 'done', NULL, 'paddle=3.3.1@7688495538f4d6c1893f084dd238a402e8f68ab6 torch=2.13.0+cpu', 'cpu', '2a1605915cdc8552', NULL, NULL, NULL, '{"min_checked": 0.5}', true, 7, 7, 0, 0, 6, 0, 1798522048.225515, NULL, NULL);


INSERT INTO public.tallies VALUES (1, 'pass', '', 2, 1798521976.755022, 1798521985.921393);
INSERT INTO public.tallies VALUES (2, 'bad_config', '', 14, 0, 1798522013.635462);
INSERT INTO public.tallies VALUES (2, 'pass', '', 52, 0, 1798522013.954729);
INSERT INTO public.tallies VALUES (2, 'error', '', 3, 0, 1798522006.308555);
INSERT INTO public.tallies VALUES (2, 'invalid', '', 1, 0, 1798522006.308555);
INSERT INTO public.tallies VALUES (2, 'unsupported', '', 1, 0, 1798522006.308555);
INSERT INTO public.tallies VALUES (2, 'reference_error', '', 1, 0, 1798522006.67684);
INSERT INTO public.tallies VALUES (2, 'unchecked', '', 1, 0, 1798522006.67684);
INSERT INTO public.tallies VALUES (2, 'pass', 'unexplained', 1, 0, 1798522008.386225);
INSERT INTO public.tallies VALUES (2, 'timeout', '', 1, 0, 1798522013.411251);
INSERT INTO public.tallies VALUES (2, 'mismatch', '', 28, 0, 1798522041.120584);
INSERT INTO public.tallies VALUES (2, 'crash', '', 5, 0, 1798522041.697571);
INSERT INTO public.tallies VALUES (3, 'pass', '', 1, 1798522064.433386, 1798522064.433386);
INSERT INTO public.tallies VALUES (3, 'mismatch', '', 2, 1798522064.903736, 1798522064.903736);
INSERT INTO public.tallies VALUES (3, 'unstable', '', 4, 1798522064.903736, 1798522064.903736);
INSERT INTO public.tallies VALUES (4, 'pass', '', 1, 1798522078.925236, 1798522078.925236);


INSERT INTO public.verdicts VALUES (1, 0, 'pass', 'judge', '', 0.07124278699996012, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 7824968659541907085, 1798521976.755022);
INSERT INTO public.verdicts VALUES (1, 1, 'pass', 'judge', '', 9.290480235000018, NULL, false, NULL, '{"memory":{"peak":919007232,"estimate":3348443792,"lease":4185554740,"attempt":"first"}}', NULL, 'cpu.old-host', 5531451908979199371, 1798521985.921393);
INSERT INTO public.verdicts VALUES (2, 55, 'bad_config', 'config', 'column 35: the line is cut short: expected '','' or '')''', 0, NULL, true, 'bed606d44e', NULL, NULL, 'cpu.old-host', 8902615715320063162, 1798521995.782064);
INSERT INTO public.verdicts VALUES (2, 56, 'bad_config', 'config', 'column 23: expected a dtype in quotes, such as "float32", found ''"float33"''', 0, NULL, true, '71a241f709', NULL, NULL, 'cpu.old-host', 8902615715320063162, 1798521995.782064);
INSERT INTO public.verdicts VALUES (2, 57, 'bad_config', 'config', 'column 21: expected a whole number from 0 to 2^63 - 1, found ''7''', 0, NULL, true, '9a2f67c56f', NULL, NULL, 'cpu.old-host', 8902615715320063162, 1798521995.782064);
INSERT INTO public.verdicts VALUES (2, 58, 'bad_config', 'config', 'column 17: the argument x is given twice', 0, NULL, true, '71dbfec30b', NULL, NULL, 'cpu.old-host', 8902615715320063162, 1798521995.782064);
INSERT INTO public.verdicts VALUES (2, 59, 'bad_config', 'config', 'column 17: a positional argument follows a named one', 0, NULL, true, '9c8b9bcef7', NULL, NULL, 'cpu.old-host', 8902615715320063162, 1798521995.782064);
INSERT INTO public.verdicts VALUES (2, 60, 'bad_config', 'config', 'column 14: expected '','' or '')'', found ''7''', 0, NULL, true, 'dfbca13e79', NULL, NULL, 'cpu.old-host', 8902615715320063162, 1798521995.782064);
INSERT INTO public.verdicts VALUES (2, 61, 'bad_config', 'config', 'column 12: expected a value, found ''what''', 0, NULL, true, 'a08550dbc7', NULL, NULL, 'cpu.old-host', 8902615715320063162, 1798521995.782064);
INSERT INTO public.verdicts VALUES (2, 62, 'bad_config', 'config', 'column 23: a size is divided by zero', 0, NULL, true, 'a9cf2b73b7', NULL, NULL, 'cpu.old-host', 8902615715320063162, 1798521995.782064);
INSERT INTO public.verdicts VALUES (2, 63, 'bad_config', 'config', 'column 45: 2 strides are given for 1 dimensions', 0, NULL, true, '86dab9b3f4', NULL, NULL, 'cpu.old-host', 8902615715320063162, 1798521995.782064);
INSERT INTO public.verdicts VALUES (2, 64, 'bad_config', 'config', 'column 33: expected place, is_contiguous or strides, found ''colour''', 0, NULL, true, '812c4a6a66', NULL, NULL, 'cpu.old-host', 8902615715320063162, 1798521995.782064);
INSERT INTO public.verdicts VALUES (2, 65, 'bad_config', 'config', 'column 37: a second call starts here: put each on a line of its own', 0, NULL, true, 'e9c7a81fe5', NULL, NULL, 'cpu.old-host', 8902615715320063162, 1798521995.782064);
INSERT INTO public.verdicts VALUES (2, 66, 'bad_config', 'config', 'column 1: paddle.os.getcwd is not in one of Paddle''s operator modules, so a line may not call it', 0, NULL, true, 'fcbb1e87cd', NULL, NULL, 'cpu.old-host', 8902615715320063162, 1798521995.782064);
INSERT INTO public.verdicts VALUES (2, 0, 'pass', 'judge', '', 0.03705254999999852, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 8902615715320063162, 1798522005.353933);
INSERT INTO public.verdicts VALUES (2, 1, 'pass', 'judge', '', 0.0012890819999711312, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 8902615715320063162, 1798522005.353933);
INSERT INTO public.verdicts VALUES (2, 2, 'pass', 'judge', '', 0.02971941999999217, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 8902615715320063162, 1798522005.353933);
INSERT INTO public.verdicts VALUES (2, 3, 'pass', 'judge', '', 0.024598545999992893, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 8902615715320063162, 1798522005.353933);
INSERT INTO public.verdicts VALUES (2, 4, 'pass', 'judge', '', 0.02372397399994952, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 8902615715320063162, 1798522005.353933);
INSERT INTO public.verdicts VALUES (2, 5, 'pass', 'judge', '', 0.01752993200000219, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 8902615715320063162, 1798522005.353933);
INSERT INTO public.verdicts VALUES (2, 6, 'pass', 'judge', '', 0.033308098000020436, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 8902615715320063162, 1798522005.353933);
INSERT INTO public.verdicts VALUES (2, 7, 'pass', 'judge', '', 0.0016496179999876404, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 8902615715320063162, 1798522005.353933);
INSERT INTO public.verdicts VALUES (2, 8, 'pass', 'judge', '', 0.021821471999942332, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 8902615715320063162, 1798522005.353933);
INSERT INTO public.verdicts VALUES (2, 9, 'pass', 'judge', '', 0.0014787549999937255, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 8902615715320063162, 1798522005.353933);
INSERT INTO public.verdicts VALUES (2, 10, 'pass', 'judge', '', 0.021666870999979437, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 8902615715320063162, 1798522005.353933);
INSERT INTO public.verdicts VALUES (2, 11, 'pass', 'judge', '', 0.02655170299999554, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 8902615715320063162, 1798522005.353933);
INSERT INTO public.verdicts VALUES (2, 12, 'pass', 'judge', '', 0.028522737999992387, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 8902615715320063162, 1798522005.4594);
INSERT INTO public.verdicts VALUES (2, 70, 'pass', 'judge', '', 0.001604126000074757, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 8902615715320063162, 1798522005.4594);
INSERT INTO public.verdicts VALUES (2, 13, 'pass', 'judge', '', 0.05127020099996571, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 955015934684045126, 1798522005.489271);
INSERT INTO public.verdicts VALUES (2, 15, 'mismatch', 'judge', 'output 0 has wrong values
worst at [3] of [4]: subject 5.699934005737305, reference 3.7999560832977295, float64 3.7999560832977295
4 of 4 elements are off; that one by 0.544 of the values'' size, where 5.72e-06 is allowed', 0.09881765699992684, NULL, true, 'afae1611a4', '{"where":"output 0","error":0.5441511138917425,"allowance":5.7220458984375e-6}', NULL, 'cpu.old-host', 955015934684045126, 1798522005.489271);
INSERT INTO public.verdicts VALUES (2, 16, 'mismatch', 'judge', 'output 0 has wrong values
worst at [0, 0] of [2, 3]: subject 5.506068475123548, reference 3.670712316749032, float64 3.670712316749032
6 of 6 elements are off; that one by 0.517 of the values'' size, where 1.82e-12 is allowed', 0.04205587299998115, NULL, true, 'afae1611a4', '{"where":"output 0","error":0.5167921759906199,"allowance":1.8189894035458565e-12}', NULL, 'cpu.old-host', 955015934684045126, 1798522005.489271);
INSERT INTO public.verdicts VALUES (2, 17, 'mismatch', 'judge', 'output 0 has wrong values
worst at [1] of [4]: subject 5.957148551940918, reference 3.9714322090148926, float64 3.9714322090148926
4 of 4 elements are off; that one by 0.515 of the values'' size, where 5.72e-06 is allowed', 0.06145884799991563, NULL, true, 'afae1611a4', '{"where":"output 0","error":0.5151295951339254,"allowance":5.7220458984375e-6}', NULL, 'cpu.old-host', 955015934684045126, 1798522005.489271);
INSERT INTO public.verdicts VALUES (2, 18, 'mismatch', 'judge', 'output 0 has wrong values
worst at [2] of [4]: subject 3.952228546142578, reference 2.6348190307617188, float64 2.6348190307617188
4 of 4 elements are off; that one by 0.518 of the values'' size, where 5.72e-06 is allowed', 0.03911266000000069, NULL, true, '00acbc12cf', '{"where":"output 0","error":0.5175246794946663,"allowance":5.7220458984375e-6}', NULL, 'cpu.old-host', 955015934684045126, 1798522005.489271);
INSERT INTO public.verdicts VALUES (2, 19, 'mismatch', 'judge', 'output 1 has wrong values
worst at [3] of [4]: subject 4.502957344055176, reference 3.001971483230591, float64 3.001971483230591
4 of 4 elements are off; that one by 0.527 of the values'' size, where 5.72e-06 is allowed', 0.11687763400004769, NULL, true, '514989a428', '{"where":"output 1","error":0.5270447685787757,"allowance":5.7220458984375e-6}', NULL, 'cpu.old-host', 955015934684045126, 1798522006.308555);
INSERT INTO public.verdicts VALUES (2, 20, 'mismatch', 'judge', 'output 0 has wrong values
worst at [0] of [4]: subject 3, reference 2, float64 2
4 of 4 elements are off', 0.020441420999986804, NULL, true, 'cc96a2c280', '{"where":"output 0"}', NULL, 'cpu.old-host', 955015934684045126, 1798522006.308555);
INSERT INTO public.verdicts VALUES (2, 21, 'mismatch', 'judge', 'output 0 has wrong values
worst at [1] of [4]: subject 3.6206254672797575, reference 3.620625105217247, float64 3.620625105217247
4 of 4 elements are off; that one by 1.09e-07 of the values'' size, where 1.82e-12 is allowed', 0.02819760599993515, NULL, true, 'cdc32c57a7', '{"where":"output 0","error":1.094968905900152e-7,"allowance":1.8189894035458565e-12}', NULL, 'cpu.old-host', 955015934684045126, 1798522006.308555);
INSERT INTO public.verdicts VALUES (2, 22, 'mismatch', 'judge', 'output 0 is NaN where it should be finite
worst at [0] of [4]: subject nan, reference 2.8865251541137695, float64 2.8865251541137695
4 of 4 elements are off', 0.03840562499999578, NULL, true, 'f82c47c581', '{"where":"output 0"}', NULL, 'cpu.old-host', 955015934684045126, 1798522006.308555);
INSERT INTO public.verdicts VALUES (2, 23, 'mismatch', 'judge', 'output 0 is infinite where it should be finite
worst at [0] of [4]: subject inf, reference 3.0992565155029297, float64 3.0992565155029297
4 of 4 elements are off', 0.015154109000036442, NULL, true, '2efc092da4', '{"where":"output 0"}', NULL, 'cpu.old-host', 955015934684045126, 1798522006.308555);
INSERT INTO public.verdicts VALUES (2, 24, 'mismatch', 'judge', 'output 0 is finite where it should be NaN
worst at [0] of [4]: subject 2.909503936767578, reference nan, float64 nan
4 of 4 elements are off', 0.023620910999966327, NULL, true, '96f3ef49ac', '{"where":"output 0"}', NULL, 'cpu.old-host', 955015934684045126, 1798522006.308555);
INSERT INTO public.verdicts VALUES (2, 46, 'unchecked', 'reference.forward', 'it has no one answer', 0.0014011049998998715, NULL, false, 'd1a53ec242', NULL, NULL, 'cpu.old-host', 5836189588705265870, 1798522006.67684);
INSERT INTO public.verdicts VALUES (2, 25, 'mismatch', 'judge', 'output 0 has wrong values
worst at [] of []: subject 7.0, reference 0.0, float64 0.0
1 of 1 elements are off; that one by 3.55e+31 of the values'' size, where 5.72e-06 is allowed', 0.05615008000006583, NULL, true, '31ac0f6cda', '{"where":"output 0","error":3.5494216806390423e31,"allowance":5.7220458984375e-6}', NULL, 'cpu.old-host', 955015934684045126, 1798522006.308555);
INSERT INTO public.verdicts VALUES (2, 26, 'mismatch', 'judge', 'output 0 has the wrong shape
subject [1, 4], reference [4]', 0.010066040999959114, NULL, true, 'c2ca1436fa', '{"where":"output 0"}', NULL, 'cpu.old-host', 955015934684045126, 1798522006.308555);
INSERT INTO public.verdicts VALUES (2, 27, 'mismatch', 'judge', 'output 0 has the wrong dtype
subject float64, reference float32', 0.028572736000000987, NULL, true, 'c4949872d1', '{"where":"output 0"}', NULL, 'cpu.old-host', 955015934684045126, 1798522006.308555);
INSERT INTO public.verdicts VALUES (2, 28, 'mismatch', 'judge', 'output 0 has the wrong type
subject float, reference Tensor', 0.0011593039999979737, NULL, true, '5fd837d45f', '{"where":"output 0"}', NULL, 'cpu.old-host', 955015934684045126, 1798522006.308555);
INSERT INTO public.verdicts VALUES (2, 29, 'mismatch', 'judge', 'the result has the wrong structure
subject [value, value], reference value', 0.0022393990000182384, NULL, true, '3701116db2', NULL, NULL, 'cpu.old-host', 955015934684045126, 1798522006.308555);
INSERT INTO public.verdicts VALUES (2, 30, 'mismatch', 'judge', 'output 0 has the wrong value
subject 7, reference 8', 0.0009681679999857806, NULL, true, '2174abb4dd', '{"where":"output 0"}', NULL, 'cpu.old-host', 955015934684045126, 1798522006.308555);
INSERT INTO public.verdicts VALUES (2, 31, 'mismatch', 'judge', 'gradient of x has wrong values
worst at [3] of [4]: subject 6.8193359375, reference 1.5154080390930176, float64 1.5154080390930176
4 of 4 elements are off; that one by 3.75 of the values'' size, where 5.72e-06 is allowed', 0.075404036000009, NULL, true, '5e57270c69', '{"where":"gradient of x","error":3.748974440102491,"allowance":5.7220458984375e-6}', NULL, 'cpu.old-host', 955015934684045126, 1798522006.308555);
INSERT INTO public.verdicts VALUES (2, 32, 'mismatch', 'judge', 'gradient of x is NaN where it should be finite
worst at [0] of [4]: subject nan, reference -0.42279890179634094, float64 -0.42279890179634094
4 of 4 elements are off', 0.06461708500000896, NULL, true, '2faebd0b23', '{"where":"gradient of x"}', NULL, 'cpu.old-host', 955015934684045126, 1798522006.308555);
INSERT INTO public.verdicts VALUES (2, 33, 'mismatch', 'judge', 'gradient of x has wrong values
worst at [1] of [4]: subject -0.9645705459241263, reference -0.9645704494670813, float64 -0.9645704494670813
4 of 4 elements are off; that one by 1.19e-07 of the values'' size, where 1.82e-12 is allowed', 0.0472498839999389, NULL, true, '3723e75820', '{"where":"gradient of x","error":1.187362771344445e-7,"allowance":1.8189894035458565e-12}', NULL, 'cpu.old-host', 955015934684045126, 1798522006.308555);
INSERT INTO public.verdicts VALUES (2, 34, 'mismatch', 'judge', 'gradient of y is missing', 0.022148162999997112, NULL, true, '762b6ac5ea', '{"where":"gradient of y"}', NULL, 'cpu.old-host', 955015934684045126, 1798522006.308555);
INSERT INTO public.verdicts VALUES (2, 35, 'mismatch', 'judge', 'gradient of x[1] has wrong values
worst at [46] of [64]: subject 0.7472637891769409, reference -1.4945275783538818, float64 -1.4945275783538818
64 of 64 elements are off; that one by 1.78 of the values'' size, where 5.72e-06 is allowed', 0.0739937399999917, NULL, true, '4fd55f5957', '{"where":"gradient of x[1]","error":1.776924460454884,"allowance":5.7220458984375e-6}', NULL, 'cpu.old-host', 955015934684045126, 1798522006.308555);
INSERT INTO public.verdicts VALUES (2, 36, 'mismatch', 'judge', 'the call changed its input x', 0.011609278000037193, NULL, true, 'a00e3a6dfd', '{"where":"x after the call"}', NULL, 'cpu.old-host', 955015934684045126, 1798522006.308555);
INSERT INTO public.verdicts VALUES (2, 37, 'mismatch', 'judge', 'x does not hold the result after an in-place call', 0.015657830999998623, NULL, true, '0b3590b80d', '{"where":"x after the call"}', NULL, 'cpu.old-host', 955015934684045126, 1798522006.308555);
INSERT INTO public.verdicts VALUES (2, 38, 'mismatch', 'judge', 'x after the call has wrong values
worst at [1] of [4]: subject 4.653857707977295, reference 3.102571725845337, float64 3.102571725845337
4 of 4 elements are off; that one by 0.512 of the values'' size, where 5.72e-06 is allowed', 0.026072996000038984, NULL, true, '1090579f08', '{"where":"x after the call","error":0.5117284879623661,"allowance":5.7220458984375e-6}', NULL, 'cpu.old-host', 955015934684045126, 1798522006.308555);
INSERT INTO public.verdicts VALUES (2, 39, 'mismatch', 'judge', 'row 3 is not sorted
first at [0]; 4 of 4 elements', 0.002068378999979359, NULL, true, '5c6bb31775', NULL, NULL, 'cpu.old-host', 955015934684045126, 1798522006.308555);
INSERT INTO public.verdicts VALUES (2, 40, 'mismatch', 'judge', 'the product has wrong values
worst at [3] of [4]: subject 5.951235294342041, reference 1.9837450981140137
4 of 4 elements are off; that one by 2.17 of the values'' size, where 5.72e-06 is allowed', 0.028346364000071844, NULL, true, '90d1c59c9e', '{"where":"the product","error":2.1699971942576677,"allowance":5.7220458984375e-6}', NULL, 'cpu.old-host', 955015934684045126, 1798522006.308555);
INSERT INTO public.verdicts VALUES (2, 41, 'error', 'subject.forward', 'ValueError: X has shape [2, 3] and float32, y -1.5e-3 or nan at 0x7f00 in /some/where.cc (at kernel.cc:12)
more', 0.0024616270000024087, NULL, true, '3802abbf49', NULL, NULL, 'cpu.old-host', 955015934684045126, 1798522006.308555);
INSERT INTO public.verdicts VALUES (2, 42, 'error', 'subject.forward', 'RuntimeError: very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very very long', 0.020336057999998047, NULL, true, '83ece5a30e', NULL, NULL, 'cpu.old-host', 955015934684045126, 1798522006.308555);
INSERT INTO public.verdicts VALUES (2, 43, 'error', 'subject.backward', 'OSError: (External) 
{
    ============================ Error message in backward of GradNodePyLayer_Backward(0x55af052b2120)============================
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
    
    ========================================================', 0.007982524999988527, NULL, true, '2f89311adb', NULL, 'W1229 05:26:46.263126 13963 backward.cc:685] While running Node (GradNodePyLayer_Backward) raises an EnforceNotMet exception
', 'cpu.old-host', 955015934684045126, 1798522006.308555);
INSERT INTO public.verdicts VALUES (2, 44, 'unsupported', 'subject.forward', 'RuntimeError: The kernel `planted` is not registered', 0.025118173000009847, NULL, false, '196026d0a5', NULL, NULL, 'cpu.old-host', 955015934684045126, 1798522006.308555);
INSERT INTO public.verdicts VALUES (2, 45, 'invalid', 'subject.forward', 'ValueError: ruled out
The reference: it is ruled out', 0.0009099689999629845, NULL, false, 'ac653d4d98', NULL, NULL, 'cpu.old-host', 955015934684045126, 1798522006.308555);
INSERT INTO public.verdicts VALUES (2, 91, 'mismatch', 'judge', 'output 0 has wrong values
worst at [0] of [4]: subject -0.5094266693210968, reference -0.5094266693210866
4 of 4 elements are off', 0.002418574999978773, NULL, true, '69a28703f3', '{"where":"output 0"}', NULL, 'cpu.old-host', 1136082861506804309, 1798522007.041572);
INSERT INTO public.verdicts VALUES (2, 92, 'pass', 'judge', '', 0.002118626999958906, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 1136082861506804309, 1798522007.041572);
INSERT INTO public.verdicts VALUES (2, 93, 'pass', 'judge', '', 0.018483726999988903, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 1136082861506804309, 1798522007.041572);
INSERT INTO public.verdicts VALUES (2, 94, 'pass', 'judge', '', 0.01278114599995206, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 1136082861506804309, 1798522007.041572);
INSERT INTO public.verdicts VALUES (2, 95, 'pass', 'judge', '', 0.001243443000021216, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 1136082861506804309, 1798522007.041572);
INSERT INTO public.verdicts VALUES (2, 96, 'pass', 'judge', '', 0.014183694000053038, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 1136082861506804309, 1798522007.041572);
INSERT INTO public.verdicts VALUES (2, 97, 'pass', 'judge', '', 0.021236978000047202, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 1136082861506804309, 1798522007.041572);
INSERT INTO public.verdicts VALUES (2, 98, 'pass', 'judge', '', 0.002612650999935795, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 1136082861506804309, 1798522007.041572);
INSERT INTO public.verdicts VALUES (2, 99, 'pass', 'judge', '', 0.0008945179999955144, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 1136082861506804309, 1798522007.041572);
INSERT INTO public.verdicts VALUES (2, 100, 'pass', 'judge', '', 0.03523210299999846, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 1136082861506804309, 1798522007.041572);
INSERT INTO public.verdicts VALUES (2, 101, 'pass', 'judge', '', 0.00128297300000213, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 1136082861506804309, 1798522007.041572);
INSERT INTO public.verdicts VALUES (2, 102, 'pass', 'judge', '', 0.025302159999910145, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 1136082861506804309, 1798522007.041572);
INSERT INTO public.verdicts VALUES (2, 103, 'pass', 'judge', '', 0.0013602389999505249, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 1136082861506804309, 1798522007.041572);
INSERT INTO public.verdicts VALUES (2, 104, 'pass', 'judge', '', 0.0010148039999648972, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 1136082861506804309, 1798522007.041572);
INSERT INTO public.verdicts VALUES (2, 71, 'pass', 'judge', '', 0.030097352999973737, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 2571126770340663412, 1798522008.987932);
INSERT INTO public.verdicts VALUES (2, 47, 'reference_error', 'reference.forward', 'KeyError: ''slip''', 0.013388754000061454, NULL, false, '3c24f4e6f3', NULL, NULL, 'cpu.old-host', 5836189588705265870, 1798522006.67684);
INSERT INTO public.verdicts VALUES (2, 48, 'crash', 'subject.forward', 'the subject died of SIGSEGV', 0.5344762670000591, NULL, true, '9f348caa1c', NULL, 'Fatal Python error: Segmentation fault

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
  [TimeInfo: *** Aborted at 1798522006 (unix time) try "date -d @1798522006" if you are using GNU date ***]
  [SignalInfo: *** SIGSEGV (@0x369a) received by PID 13978 (TID 0x7ff9921c5b80) from PID 13978 ***]

', 'cpu.old-host', 5836189588705265870, 1798522007.867179);
INSERT INTO public.verdicts VALUES (2, 49, 'crash', 'subject.forward', 'the subject exited with status 7', 0, NULL, true, 'a7bed4fc83', NULL, NULL, 'cpu.old-host', 5836189588705265870, 1798522007.867179);
INSERT INTO public.verdicts VALUES (2, 51, 'crash', 'subject.forward', 'the subject died of SIGABRT', 0.30001181000011456, NULL, true, '7ec25fd43b', NULL, 'C++ Traceback (most recent call last):
------
0   paddle::outer(paddle::Tensor const&)
1   void phi::PlantedKernel<float, phi::CPUContext>(int)

', 'cpu.old-host', 8597696370515521127, 1798522009.629421);
INSERT INTO public.verdicts VALUES (2, 105, 'bad_config', 'config', 'paddle.Tensor.unshared is no tensor operator', 0.0001662449999457749, NULL, true, '48692bc2ea', NULL, NULL, 'cpu.old-host', 1136082861506804309, 1798522007.041572);
INSERT INTO public.verdicts VALUES (2, 106, 'pass', 'judge', '', 0.028376600000001417, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 1136082861506804309, 1798522007.041572);
INSERT INTO public.verdicts VALUES (2, 107, 'pass', 'judge', '', 0.057239144999925884, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 1136082861506804309, 1798522007.041572);
INSERT INTO public.verdicts VALUES (2, 50, 'pass', 'judge', 'its executor exited with status 7 once, in subject.forward; it did not come back, with or without the cases before it', 0.030545746000029794, 'unexplained', true, '4901192d30', '{"after":[]}', NULL, 'cpu.old-host', 5836189588705265870, 1798522008.386225);
INSERT INTO public.verdicts VALUES (2, 78, 'pass', 'judge', '', 0.0014319560000330966, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 8339600844706713644, 1798522009.301474);
INSERT INTO public.verdicts VALUES (2, 79, 'pass', 'judge', '', 0.01780469399989215, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 8339600844706713644, 1798522009.301474);
INSERT INTO public.verdicts VALUES (2, 80, 'pass', 'judge', '', 0.0007455780000782397, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 8339600844706713644, 1798522009.301474);
INSERT INTO public.verdicts VALUES (2, 81, 'pass', 'judge', '', 0.001561188000096081, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 8339600844706713644, 1798522009.301474);
INSERT INTO public.verdicts VALUES (2, 82, 'pass', 'judge', '', 0.021497951999890574, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 8339600844706713644, 1798522009.301474);
INSERT INTO public.verdicts VALUES (2, 87, 'pass', 'judge', '', 0.0031263289999969857, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 7694528667650626387, 1798522010.000545);
INSERT INTO public.verdicts VALUES (2, 88, 'pass', 'judge', '', 0.026885821000064425, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 7694528667650626387, 1798522010.000545);
INSERT INTO public.verdicts VALUES (2, 89, 'pass', 'judge', '', 0.022925641000028918, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 7694528667650626387, 1798522010.000545);
INSERT INTO public.verdicts VALUES (2, 90, 'pass', 'judge', '', 0.0012904189999289883, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 298138067808415500, 1798522010.265535);
INSERT INTO public.verdicts VALUES (2, 53, 'crash', 'subject.forward', 'the subject died of SIGABRT', 0, NULL, true, '911767592e', NULL, 'free(): invalid pointer
', 'cpu.old-host', 8597696370515521127, 1798522010.58259);
INSERT INTO public.verdicts VALUES (2, 54, 'timeout', 'subject.forward', 'the subject ran past the limit of 3 s', 3.2479022310002392, NULL, true, '18ad92d326', NULL, NULL, 'cpu.old-host', 8597696370515521127, 1798522013.411251);
INSERT INTO public.verdicts VALUES (2, 69, 'pass', 'judge', '', 0.0013770109999313718, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 3582493679177672257, 1798522013.954729);
INSERT INTO public.verdicts VALUES (2, 72, 'pass', 'judge', '', 0.0337672120000434, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 2571126770340663412, 1798522008.987932);
INSERT INTO public.verdicts VALUES (2, 73, 'pass', 'judge', '', 0.001377536999939366, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 2571126770340663412, 1798522008.987932);
INSERT INTO public.verdicts VALUES (2, 74, 'pass', 'judge', '', 0.019502673999909348, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 2571126770340663412, 1798522008.987932);
INSERT INTO public.verdicts VALUES (2, 75, 'pass', 'judge', '', 0.00174710999999661, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 2571126770340663412, 1798522008.987932);
INSERT INTO public.verdicts VALUES (2, 76, 'pass', 'judge', '', 0.021413908999988962, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 2571126770340663412, 1798522008.987932);
INSERT INTO public.verdicts VALUES (2, 77, 'pass', 'judge', '', 0.0016323199999987992, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 2571126770340663412, 1798522008.987932);
INSERT INTO public.verdicts VALUES (2, 83, 'pass', 'judge', '', 0.01952202600000419, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 7233958070242142986, 1798522009.701628);
INSERT INTO public.verdicts VALUES (2, 84, 'pass', 'judge', '', 0.0019122979999792733, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 7233958070242142986, 1798522009.701628);
INSERT INTO public.verdicts VALUES (2, 85, 'pass', 'judge', '', 0.0008981299999959447, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 7233958070242142986, 1798522009.701628);
INSERT INTO public.verdicts VALUES (2, 86, 'pass', 'judge', '', 0.03951204700001654, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 7233958070242142986, 1798522009.701628);
INSERT INTO public.verdicts VALUES (2, 67, 'bad_config', 'config', 'paddle.no_such_operator does not exist in this build of Paddle', 0.00024615400002403476, NULL, true, '3257140749', NULL, NULL, 'cpu.old-host', 3802958977621971754, 1798522013.635462);
INSERT INTO public.verdicts VALUES (2, 68, 'pass', 'judge', '', 0.04766635299995414, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 130413619878620256, 1798522013.85724);
INSERT INTO public.verdicts VALUES (2, 14, 'mismatch', 'judge', 'output 0 has wrong values
worst at [1, 1] of [7, 3]: subject 4.948843955993652, reference -0.05115627869963646, float64 -0.0511562795916153
21 of 21 elements are off; that one by 9.51 of the values'' size, where 5.72e-06 is allowed', 0.05033794899998156, NULL, true, '62fefba689', '{"where":"output 0","error":9.513333710256363,"allowance":5.7220458984375e-6}', NULL, 'cpu.old-host', 8847707717651196974, 1798522041.120584);
INSERT INTO public.verdicts VALUES (2, 52, 'crash', 'subject.forward', 'the subject died of SIGABRT', 0.10438513500002955, NULL, true, 'cd2bc8fe73', NULL, 'C++ Traceback (most recent call last):
------
0   paddle::outer(paddle::Tensor const&)
1   phi::funcs::Inner<int>(long)

', 'cpu.old-host', 4315030767378827232, 1798522041.697571);
INSERT INTO public.verdicts VALUES (3, 0, 'pass', 'judge', '', 0.09653375399989272, NULL, false, NULL, '{"forward":{"dtype":"float32","max_abs_diff":0.0,"max_rel_diff":0.0},"backward":{"dtype":"float32","max_abs_diff":0.0,"max_rel_diff":0.0},"pairs":{"P1P2":[0.0,0.0],"P1P2B":[0.0,0.0],"T1T2":[0.0,0.0],"T1T2B":[0.0,0.0],"P1T1":[0.0,0.0],"P1T1B":[0.0,0.0],"P2T2":[0.0,0.0],"P2T2B":[0.0,0.0],"P1T2":[0.0,0.0],"P1T2B":[0.0,0.0],"P2T1":[0.0,0.0],"P2T1B":[0.0,0.0]},"dtype":"float32"}', NULL, 'cpu.old-host', 5612853799579176255, 1798522064.433386);
INSERT INTO public.verdicts VALUES (3, 1, 'unstable', 'judge', 'output 0 differs between two runs
first at [0] of [4]: 3.936856985092163, then 4.936857223510742
4 of 4 elements differ', 0.04076227299992752, NULL, true, '85533ea7d9', '{"where":"output 0","pairs":{"P1P2":[1.000000238418579,0.22950826399882857],"P1P2B":[0.0,0.0],"T1T2":[0.0,0.0],"T1T2B":[0.0,0.0],"P1T1":[1.0,0.42424279818116806],"P1T1B":[0.0,0.0],"P2T2":[2.000000238418579,0.8484854952149711],"P2T2B":[0.0,0.0],"P1T2":[1.0,0.42424279818116806],"P1T2B":[0.0,0.0],"P2T1":[2.000000238418579,0.8484854952149711],"P2T1B":[0.0,0.0]},"dtype":"float32"}', NULL, 'cpu.old-host', 7680511476684999778, 1798522064.903736);
INSERT INTO public.verdicts VALUES (3, 2, 'unstable', 'judge', 'gradient of x differs between two runs
first at [0] of [4]: 2.4168319702148438, then 3.222442626953125
4 of 4 elements differ', 0.04312556200000017, NULL, true, '7d5d40930e', '{"where":"gradient of x","pairs":{"P1P2":[0.0,0.0],"P1P2B":[0.8056106567382812,0.25000001571480324],"T1T2":[0.0,0.0],"T1T2B":[0.0,0.0],"P1T1":[0.0,0.0],"P1T1B":[0.8056106567382812,0.500000075778277],"P2T2":[0.0,0.0],"P2T2B":[1.6112213134765625,1.0],"P1T2":[0.0,0.0],"P1T2B":[0.8056106567382812,0.500000075778277],"P2T1":[0.0,0.0],"P2T1B":[1.6112213134765625,1.0]},"dtype":"float32"}', NULL, 'cpu.old-host', 7680511476684999778, 1798522064.903736);
INSERT INTO public.verdicts VALUES (3, 3, 'unstable', 'judge', 'the result has another structure in a second run', 0.025574884999969072, NULL, true, 'ebfdb4f048', '{"pairs":{"P1P2":[0.0,0.0],"P1P2B":[1.4563403129577637,34.66992565100641],"T1T2":[0.0,0.0],"T1T2B":[0.0,0.0],"P1T1":[0.0,0.0],"P1T1B":[1.4563403129577637,34.66992565100641],"P2T2":[0.0,0.0],"P2T2B":[0.0,0.0],"P1T2":[0.0,0.0],"P1T2B":[1.4563403129577637,34.66992565100641],"P2T1":[0.0,0.0],"P2T1B":[0.0,0.0]},"dtype":"float32"}', NULL, 'cpu.old-host', 7680511476684999778, 1798522064.903736);
INSERT INTO public.verdicts VALUES (3, 4, 'unstable', 'subject.forward', 'only one of two runs raised
ValueError: not now', 0.0040103950000229815, NULL, true, '4a2179f343', '{"pairs":{"T1T2":[0.0,0.0],"T1T2B":[0.0,0.0],"P2T2":[0.0,0.0],"P2T2B":[0.0,0.0],"P2T1":[0.0,0.0],"P2T1B":[0.0,0.0]},"dtype":null}', NULL, 'cpu.old-host', 7680511476684999778, 1798522064.903736);
INSERT INTO public.verdicts VALUES (3, 5, 'mismatch', 'judge', 'output 0 differs by more than the stated tolerance
first at [0] of [4]: subject 5.220250606536865, reference 3.4801671504974365
4 of 4 elements are off by atol=0.01, rtol=0', 0.0482669090000627, NULL, true, '275a8cfda7', '{"forward":{"dtype":"float32","max_abs_diff":1.8999779224395752,"max_rel_diff":0.5},"backward":{"dtype":"float32","max_abs_diff":0.9332687854766846,"max_rel_diff":0.5000000888812254},"where":"output 0","pairs":{"P1P2":[0.0,0.0],"P1P2B":[0.0,0.0],"T1T2":[0.0,0.0],"T1T2B":[0.0,0.0],"P1T1":[1.8999779224395752,0.5],"P1T1B":[0.9332687854766846,0.5000000888812254],"P2T2":[1.8999779224395752,0.5],"P2T2B":[0.9332687854766846,0.5000000888812254],"P1T2":[1.8999779224395752,0.5],"P1T2B":[0.9332687854766846,0.5000000888812254],"P2T1":[1.8999779224395752,0.5],"P2T1B":[0.9332687854766846,0.5000000888812254]},"dtype":"float32"}', NULL, 'cpu.old-host', 7680511476684999778, 1798522064.903736);
INSERT INTO public.verdicts VALUES (3, 6, 'mismatch', 'judge', 'gradient of x differs by more than the stated tolerance
first at [0] of [4]: subject -4.958852767944336, reference -1.1019673347473145
4 of 4 elements are off by atol=0.01, rtol=0', 0.0485277650000171, NULL, true, '960f48a11f', '{"forward":{"dtype":"float32","max_abs_diff":0.0,"max_rel_diff":0.0},"backward":{"dtype":"float32","max_abs_diff":5.303927898406982,"max_rel_diff":3.500000085700804},"where":"gradient of x","pairs":{"P1P2":[0.0,0.0],"P1P2B":[0.0,0.0],"T1T2":[0.0,0.0],"T1T2B":[0.0,0.0],"P1T1":[0.0,0.0],"P1T1B":[5.303927898406982,3.500000085700804],"P2T2":[0.0,0.0],"P2T2B":[5.303927898406982,3.500000085700804],"P1T2":[0.0,0.0],"P1T2B":[5.303927898406982,3.500000085700804],"P2T1":[0.0,0.0],"P2T1B":[5.303927898406982,3.500000085700804]},"dtype":"float32"}', NULL, 'cpu.old-host', 7680511476684999778, 1798522064.903736);
INSERT INTO public.verdicts VALUES (4, 0, 'pass', 'judge', '', 0.05225771300001725, NULL, false, NULL, NULL, NULL, 'cpu.old-host', 2284564187018105217, 1798522078.925236);


SELECT pg_catalog.setval('public.batches_id_seq', 24, true);


SELECT pg_catalog.setval('public.history_id_seq', 4, true);


SELECT pg_catalog.setval('public.leases_id_seq', 24, true);


SELECT pg_catalog.setval('public.runs_id_seq', 5, true);


ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);


ALTER TABLE ONLY public.batches
    ADD CONSTRAINT batches_lease_id_key UNIQUE (lease_id);


ALTER TABLE ONLY public.batches
    ADD CONSTRAINT batches_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.cases
    ADD CONSTRAINT cases_id_run_id_key UNIQUE (id, run_id);


ALTER TABLE ONLY public.cases
    ADD CONSTRAINT cases_pkey PRIMARY KEY (run_id, "position");


ALTER TABLE ONLY public.devices
    ADD CONSTRAINT devices_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.history
    ADD CONSTRAINT history_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.holdings
    ADD CONSTRAINT holdings_pkey PRIMARY KEY (lease_id, device_id);


ALTER TABLE ONLY public.leases
    ADD CONSTRAINT leases_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.leases
    ADD CONSTRAINT leases_token_key UNIQUE (token);


ALTER TABLE ONLY public.peaks
    ADD CONSTRAINT peaks_pkey PRIMARY KEY (course, api, band);


ALTER TABLE ONLY public.reaper
    ADD CONSTRAINT reaper_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_name_key UNIQUE (name);


ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.tallies
    ADD CONSTRAINT tallies_pkey PRIMARY KEY (run_id, verdict, flaky);


ALTER TABLE ONLY public.verdicts
    ADD CONSTRAINT verdicts_pkey PRIMARY KEY (run_id, "position");


ALTER TABLE ONLY public.workers
    ADD CONSTRAINT workers_pkey PRIMARY KEY (id);


CREATE INDEX batches_by_need ON public.batches USING btree (run_id, heavy, estimate);


CREATE INDEX batches_in_order ON public.batches USING btree (run_id, heavy, frugal, id);


CREATE INDEX batches_parked ON public.batches USING btree (run_id) WHERE (parked IS NOT NULL);


CREATE INDEX history_by_case ON public.history USING btree (run_id, "position");


CREATE INDEX runs_by_state ON public.runs USING btree (state);


CREATE INDEX verdicts_failing ON public.verdicts USING btree (run_id, finished_at) WHERE (fails = true);


CREATE TRIGGER verdicts_need_a_lease AFTER INSERT ON public.verdicts REFERENCING NEW TABLE AS written FOR EACH STATEMENT EXECUTE FUNCTION public.require_lease();


ALTER TABLE ONLY public.batches
    ADD CONSTRAINT batches_lease_id_fkey FOREIGN KEY (lease_id) REFERENCES public.leases(id) ON DELETE SET NULL;


ALTER TABLE ONLY public.batches
    ADD CONSTRAINT batches_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(id) ON DELETE CASCADE;


ALTER TABLE ONLY public.holdings
    ADD CONSTRAINT holdings_device_id_fkey FOREIGN KEY (device_id) REFERENCES public.devices(id) ON DELETE CASCADE;


ALTER TABLE ONLY public.holdings
    ADD CONSTRAINT holdings_lease_id_fkey FOREIGN KEY (lease_id) REFERENCES public.leases(id) ON DELETE CASCADE;


ALTER TABLE ONLY public.leases
    ADD CONSTRAINT leases_device_id_fkey FOREIGN KEY (device_id) REFERENCES public.devices(id) ON DELETE CASCADE;


ALTER TABLE ONLY public.leases
    ADD CONSTRAINT leases_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(id) ON DELETE CASCADE;


ALTER TABLE ONLY public.leases
    ADD CONSTRAINT leases_worker_id_fkey FOREIGN KEY (worker_id) REFERENCES public.workers(id) ON DELETE CASCADE;


ALTER TABLE ONLY public.tallies
    ADD CONSTRAINT tallies_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(id) ON DELETE CASCADE;


ALTER TABLE ONLY public.workers
    ADD CONSTRAINT workers_device_id_fkey FOREIGN KEY (device_id) REFERENCES public.devices(id) ON DELETE CASCADE;


