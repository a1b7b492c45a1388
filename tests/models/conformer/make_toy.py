"""Make the toy Conformer-TDT in toy/, and the synthetic clip that the tests give it.

    pip install 'nemo_toolkit[asr]' onnx onnxruntime    # in an environment of its own, and espeak-ng
    python tests/models/conformer/make_toy.py           # about six minutes on one core
    python tests/models/conformer/make_toy.py FOLDER    # instead, an untrained one of Koyal's size, to time

The network and its export are NVIDIA NeMo's (Apache-2.0), and the voice is eSpeak NG's. The files have
Koyal's layout, but none of its weights: the toy knows only `WORDS`, in that one voice.
"""

import io
import json
import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import sentencepiece
import soundfile
import soxr
import torch
from nemo.collections.asr.models import EncDecRNNTBPEModel
from omegaconf import OmegaConf
from onnxruntime.quantization import QuantType, quantize_dynamic

HERE = Path(__file__).parent
RATE, FRAME = 16_000, 640
DURATIONS = [0, 1, 2, 3, 4]
CLIP = [
    "സാക്ഷി ഇന്നലെ പ്രതിയെ കണ്ടു.",
    "അവന്\u200d പറഞ്ഞു, പോലീസ് കോടതിയിൽ വന്നില്ല.",  # The older spelling, with a zero-width joiner.
    "സാക്ഷി 1987 രൂപ കൊടുത്തു.",
    "25 രൂപ ശരിയാണോ?",
]
WORDS = sorted(set(" ".join(CLIP).split()))
TOY = {"width": 64, "layers": 3, "heads": 2, "channels": 12, "kernel": 15, "context": 12, "decoder": 64}
FULL = dict(zip(TOY, [512, 17, 8, 512, 31, -1, 640], strict=True))
random = np.random.default_rng(0)


@cache
def spoken(word, speed, pitch):
    wav = subprocess.check_output(["espeak-ng", "-v", "ml", f"-s{speed}", f"-p{pitch}", "--stdout", word])
    audio = soxr.resample(*soundfile.read(io.BytesIO(wav), dtype="float32"), RATE)
    sound = np.flatnonzero(np.abs(audio) > 0.005)
    return audio[sound[0] : sound[-1]]


def joined(words, pauses, speed, pitch):
    """The words, each after its pause in seconds, and the first and last sample of each."""
    parts = []
    for word, pause in zip(words, pauses, strict=True):
        parts += [np.zeros(int(pause * RATE), np.float32), spoken(word, speed, pitch)]
    return np.concatenate(parts), np.cumsum([len(part) for part in parts]).reshape(-1, 2)


def write_clip():
    """At a speed and a pitch that training does not use."""
    words = " ".join(CLIP).split()
    pauses = [0.5] + [{".": 1.1, ",": 0.35}.get(word[-1], 0.02) for word in words[:-1]]
    audio, spans = joined(words, pauses, 160, 48)
    audio = np.pad(audio, (0, RATE))
    audio = 0.5 * audio + np.random.default_rng(1).normal(0, 0.001, len(audio))
    soundfile.write(HERE / "clip.opus", audio, RATE, format="OGG", subtype="OPUS")
    rows = (f"{word}\t{start}\t{end}\n" for word, (start, end) in zip(words, spans, strict=True))
    (HERE / "clip.tsv").write_text("".join(rows), "utf-8")


def example(tokenizer, length):
    """Words in any order, cut off anywhere, with noise. Each token comes with the frame that it is due at."""
    words = random.choice(WORDS, 14)
    pauses = np.where(random.random(14) < 0.25, random.uniform(0.1, 1, 14), random.uniform(0, 0.05, 14))
    pauses[1] += random.uniform(0, 0.5) * (random.random() < 0.6) + 9 * (random.random() < 0.03)
    audio, spans = joined(words, pauses, random.choice(range(135, 200, 10)), random.choice([35, 45, 55, 65]))
    cut = spans[0, 1] - int(random.uniform(-0.02, 0.12) * RATE * (random.random() < 0.3))
    audio, tokens = audio[cut : cut + length].copy(), []
    for word, (start, end) in zip(words[1:], spans[1:] - cut, strict=True):
        letters, ids = tokenizer.text_to_ids(str(word).rstrip(".,?")), tokenizer.text_to_ids(str(word))
        # As in a real model, a token comes some way into its sound, and a mark after its word.
        due = [*start + (np.arange(len(letters)) + 0.5) * (end - start) / len(letters), end + FRAME]
        tokens += [(id, int(at // FRAME)) for id, at in zip(ids, due, strict=False) if at < length]
    noise = np.convolve(random.normal(size=length), [1, random.uniform(-0.5, 1)], "same")
    audio = np.convolve(audio, [1, *random.normal(0, 0.2, 3)], "same") * 10 ** random.uniform(-1.3, 0)
    return audio + noise * (audio.std() + 0.003) * 10 ** random.uniform(-3.5, -0.9), tokens


def lessons(tokens, frames, blank):
    """(frame, tokens so far, next token, frames to skip), also where decoding is a little early or late."""
    due = [-9, *(at for _, at in tokens), frames + 9, frames + 9]
    for count in range(len(tokens) + 1):
        for frame in range(max(due[count] - 2, 0), min(due[count + 1] + 4, frames)):
            is_due = frame >= due[count + 1]
            skip = due[count + 1 + is_due] - frame
            yield frame, count, tokens[count][0] if is_due else blank, min(max(skip, 0), DURATIONS[-1])


def train(model, steps=2400, batch=12):
    """The times of the tokens are known, so cross-entropy does in minutes what the TDT loss does in hours."""
    blank, joint = model.decoder.blank_idx, model.joint
    optimiser = torch.optim.AdamW(model.train().parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=steps, pct_start=0.1)
    for step in range(steps):
        length = int(random.uniform(0.8, 5) * RATE)
        audio, tokens = zip(*(example(model.tokenizer, length) for _ in range(batch)), strict=True)
        signal, lengths = torch.tensor(np.float32(audio)), torch.full([batch], length)
        encoded, frames = model(input_signal=signal, input_signal_length=lengths)
        ids = [torch.tensor([id for id, _ in each] + [blank]) for each in tokens]
        predicted = model.decoder.predict(torch.nn.utils.rnn.pad_sequence(ids, batch_first=True))[0]
        table = [(at, *row) for at in range(batch) for row in lessons(tokens[at], int(frames[at]), blank)]
        at, frame, count, token, skip = torch.tensor(table).T
        logits = joint.joint_net(joint.enc(encoded.mT)[at, frame] + joint.pred(predicted)[at, count])
        entropy = torch.nn.functional.cross_entropy
        loss = entropy(logits[:, : blank + 1], token) + 0.3 * entropy(logits[:, blank + 1 :], skip)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.step()
        schedule.step()
        if step % 100 == 0:
            print(step, loss.item(), flush=True)


def build(scratch, width, layers, heads, channels, kernel, context, decoder):
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(WORDS),
        model_prefix=scratch / "tokenizer",
        model_type="bpe",
        vocab_size=72,
        character_coverage=1,
        normalization_rule_name="identity",
        split_digits=True,
        bos_id=-1,
        eos_id=-1,
        minloglevel=2,
    )
    (scratch / "vocab.txt").touch()
    modules = "nemo.collections.asr.modules"
    config = f"""
        tokenizer: {{dir: {scratch}, type: bpe}}
        model_defaults: {{enc_hidden: {width}, pred_hidden: {decoder}}}
        preprocessor: {{_target_: {modules}.AudioToMelSpectrogramPreprocessor,
            features: 80, window_size: 0.025, n_fft: 512, pad_to: 0, dither: 0}}
        encoder: {{_target_: {modules}.ConformerEncoder, feat_in: 80, d_model: {width}, n_layers: {layers},
            n_heads: {heads}, subsampling: striding, subsampling_factor: 4,
            subsampling_conv_channels: {channels}, conv_kernel_size: {kernel},
            att_context_size: [{context}, {context}], pos_emb_max_len: {5000 if context < 0 else 1000},
            dropout: 0, dropout_pre_encoder: 0, dropout_emb: 0}}
        decoder: {{_target_: {modules}.RNNTDecoder, prednet: {{pred_hidden: {decoder}, pred_rnn_layers: 1}}}}
        joint: {{_target_: {modules}.RNNTJoint, num_extra_outputs: {len(DURATIONS)},
            jointnet: {{joint_hidden: {decoder}, activation: relu}}}}
        decoding: {{strategy: greedy, greedy: {{}}, model_type: tdt, durations: {DURATIONS}}}
        loss: {{loss_name: tdt, tdt_kwargs: {{durations: {DURATIONS}}}}}
    """
    return EncDecRNNTBPEModel(OmegaConf.create(config))


def export(model, scratch, folder):
    """As Koyal's int8 files are made: the matrix products are quantised, and the convolutions are not."""
    folder.mkdir(exist_ok=True)
    model.eval().export(str(scratch / "model.onnx"))
    for part in ("encoder", "decoder_joint"):
        quantize_dynamic(
            scratch / f"{part}-model.onnx",
            folder / f"{part}-model.int8.onnx",
            op_types_to_quantize=["MatMul", "Gemm"],
            weight_type=QuantType.QInt8,
        )
    pieces = [*model.tokenizer.vocab, "<blk>"]
    (folder / "vocab.txt").write_text("".join(f"{piece} {id}\n" for id, piece in enumerate(pieces)), "utf-8")
    config = {"model_type": "nemo-conformer-tdt", "features_size": 80, "subsampling_factor": 4}
    (folder / "config.json").write_text(json.dumps(config) + "\n")


def untrained(scratch):
    """It writes nothing, but steps its decoder every second frame, about as often as speech would."""
    model = build(scratch, **FULL)
    blank = model.decoder.blank_idx
    model.joint.joint_net[-1].bias.data[[blank, blank + 1 + DURATIONS.index(2)]] = 100
    return model


if __name__ == "__main__":
    torch.manual_seed(0)
    torch.set_num_threads(1)
    with TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        if sys.argv[1:]:
            export(untrained(scratch), scratch, Path(sys.argv[1]))
        else:
            write_clip()
            train(toy := build(scratch, **TOY))
            export(toy, scratch, HERE / "toy")
