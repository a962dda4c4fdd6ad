"""Recording a stream's work as a graph."""

import threading

from hip2py.runtime.devices import stream_of, thread
from hip2py.runtime.graph import Capture, Graph, graphs, node_list
from hip2py.runtime.interface import CData, enumerators, ffi, hip
from hip2py.runtime.status import HipError, put, put_optional, require


def _capture_of(stream: int) -> Capture:
    capture = stream_of(stream).capture
    if capture is None:
        raise HipError(hip.hipErrorIllegalState)
    return capture


def hipStreamBeginCapture(handle: int, mode: int, graph: Graph | None = None) -> None:
    stream = stream_of(handle)
    require(stream.number, hip.hipErrorStreamCaptureUnsupported)
    require(mode in enumerators("hipStreamCaptureMode"))
    require(stream.capture is None, hip.hipErrorIllegalState)
    Capture(stream, mode, graph)


def hipStreamBeginCaptureToGraph(
    stream: int, graph: int, nodes: CData, edges: CData, count: int, mode: int
) -> None:
    require(not edges, hip.hipErrorNotSupported)
    require(all(node.graph is graphs[graph] for node in node_list(nodes, count)))
    hipStreamBeginCapture(stream, mode, graphs[graph])
    hipStreamUpdateCaptureDependencies(stream, nodes, count, hip.hipStreamSetCaptureDependencies)


def hipStreamEndCapture(stream: int, result: CData) -> None:
    capture = _capture_of(stream)
    require(result or not capture.owns_graph)
    put_optional(result, 0)
    require(capture.origin is stream_of(stream), hip.hipErrorStreamCaptureUnmatched)
    same_thread = capture.thread == threading.get_ident()
    require(
        same_thread or capture.mode == hip.hipStreamCaptureModeRelaxed, hip.hipErrorStreamCaptureWrongThread
    )
    put_optional(result, capture.end().handle)


def hipStreamIsCapturing(stream: int, status: CData) -> None:
    capture = stream_of(stream).capture
    if capture is None:
        require(not stream_of(stream).captures_waited_for(), hip.hipErrorStreamCaptureImplicit)
        put(status, hip.hipStreamCaptureStatusNone)
    else:
        put(
            status,
            hip.hipStreamCaptureStatusActive if capture.valid else hip.hipStreamCaptureStatusInvalidated,
        )


def hipStreamGetCaptureInfo(
    handle: int, status: CData, identity: CData, graph: CData = None, nodes: CData = None, count: CData = None
) -> None:
    hipStreamIsCapturing(handle, status)
    stream = stream_of(handle)
    if capture := stream.capture:
        capture.lent = ffi.new("hipGraphNode_t[]", [node.handle for node in capture.frontiers[stream]])
        put_optional(identity, capture.graph.handle)
        put_optional(graph, capture.graph.handle)
        put_optional(nodes, capture.lent)
        put_optional(count, len(capture.lent))


hipStreamGetCaptureInfo_v2 = hipStreamGetCaptureInfo


def hipStreamUpdateCaptureDependencies(handle: int, nodes: CData, count: int, flags: int) -> None:
    capture, stream, chosen = _capture_of(handle), stream_of(handle), node_list(nodes, count)
    require(flags in enumerators("hipStreamUpdateCaptureDependenciesFlags"))
    require(all(node.graph is capture.graph for node in chosen))
    if flags == hip.hipStreamSetCaptureDependencies:
        capture.frontiers[stream] = []
    capture.join(stream, chosen)


def hipThreadExchangeStreamCaptureMode(mode: CData) -> None:
    require(mode and mode[0] in enumerators("hipStreamCaptureMode"))
    mode[0], thread.capture_mode = thread.capture_mode, mode[0]
