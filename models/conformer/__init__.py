"""Decode with a Conformer-TDT, such as Koyal, through onnx-asr. It needs the extra `koyal`."""
