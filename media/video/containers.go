package video

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A container is a kind of output. Its lists are words with spaces between them.
type container struct {
	muxer, options string
	// The codecs for frames by default, for frames of over 8 bits, and for keeping every sample.
	usual, deep, lossless string
	// copies lists the sound that it takes as it is. The rest is encoded as sound says, or left out if that is empty.
	copies, sound string
	// subtitles lists those that it takes as they are. Other text becomes the first.
	subtitles string
	// oneTrack means that it holds only the first sound.
	oneTrack bool
	// isMP4 containers hold a rotation, and are written in fragments.
	isMP4 bool
	// steady containers count time in frames.
	steady bool
}

const (
	aac     = "aac"
	pcm     = "pcm_s16le pcm_s16be pcm_s24le pcm_s24be pcm_s32le pcm_f32le pcm_u8"
	anyKind = "aac ac3 eac3 mp2 mp3 opus vorbis flac alac dts " + pcm
)

var (
	mp4Container = container{muxer: "mp4", usual: "h264", deep: "hevc", lossless: "h264", copies: "aac ac3 eac3 mp3 opus alac", sound: aac, subtitles: "mov_text", isMP4: true}
	tsContainer  = container{muxer: "mpegts", options: "-mpegts_copyts 1 -omit_video_pes_length 0", usual: "h264", deep: "hevc", lossless: "h264", copies: "aac ac3 eac3 mp2 mp3 opus dts", sound: aac}

	containers = map[string]container{
		".mp4": mp4Container, ".m4v": mp4Container,
		".mov":  {muxer: "mov", usual: "h264", deep: "hevc", lossless: "h264", copies: "aac ac3 eac3 mp3 alac " + pcm, sound: aac, subtitles: "mov_text", isMP4: true},
		".mkv":  {muxer: "matroska", options: "-cluster_time_limit 500 -avoid_negative_ts disabled", usual: "h264", deep: "hevc", lossless: "ffv1", copies: anyKind, sound: "flac", subtitles: "subrip ass dvd_subtitle dvb_subtitle hdmv_pgs_subtitle"},
		".webm": {muxer: "webm", options: "-cluster_time_limit 500", usual: "vp9", deep: "vp9", lossless: "vp9", copies: "opus vorbis", sound: "libopus", subtitles: "webvtt"},
		".ts":   tsContainer, ".mts": tsContainer, ".m2ts": tsContainer,
		".avi": {muxer: "avi", usual: "mjpeg", deep: "ffv1", lossless: "ffv1", copies: "mp2 mp3 ac3 pcm_u8 pcm_s16le pcm_s24le", sound: "pcm_s16le", steady: true},
		".nut": {muxer: "nut", usual: "ffv1", deep: "ffv1", lossless: "ffv1", copies: "aac ac3 mp2 mp3 opus vorbis flac dts " + pcm, sound: "flac"},
		".flv": {muxer: "flv", usual: "h264", deep: "h264", lossless: "h264", copies: "aac", sound: aac, oneTrack: true},
		".gif": {muxer: "gif", usual: "gif", deep: "gif", lossless: "gif"},
		".y4m": {muxer: "yuv4mpegpipe", usual: "y4m", deep: "y4m", lossless: "y4m", steady: true},
		"rtsp": {muxer: "rtsp", options: "-rtsp_transport tcp", usual: "h264", deep: "hevc", lossless: "h264", copies: "opus", sound: aac},
		"rtp":  {muxer: "rtp_mpegts", usual: "h264", deep: "hevc", lossless: "h264", copies: tsContainer.copies, sound: aac},
	}
)

func findContainer(kind string) (container, error) {
	if c, ok := containers[kind]; ok {
		return c, nil
	}
	known := slices.DeleteFunc(slices.Sorted(maps.Keys(containers)), func(name string) bool { return name[0] != '.' })
	problem := fmt.Sprintf("the extension %s is not supported", kind)
	if kind == "" {
		problem = "the name has no extension"
	}
	return container{}, fmt.Errorf("%s; use one of %s, for raw frames %s, or a picture's", problem, strings.Join(known, " "), strings.Join(rawExtensions, " "))
}

// tracks gives those of a source's that the container holds.
func (c container) tracks(all []track) []track {
	switch {
	case c.sound == "":
		return nil
	case c.oneTrack:
		return all[:min(len(all), 1)]
	}
	return all
}

func (c container) isMatroska() bool { return c.muxer == "matroska" || c.muxer == "webm" }

func (c container) takes(t track) bool { return slices.Contains(strings.Fields(c.copies), t.Codec) }

func (c container) soundArgs(i int, t track) []string {
	which := ":a:" + strconv.Itoa(i)
	switch {
	case c.takes(t) && t.Codec == aac && c.isMP4: // a broadcast's packets have headers, which fragments do not shed by themselves
		return []string{"-c" + which, "copy", "-bsf" + which, "aac_adtstoasc"}
	case c.takes(t):
		return []string{"-c" + which, "copy"}
	case c.sound == "libopus": // which has no side channels
		return []string{"-c" + which, c.sound, "-b" + which, fmt.Sprint(80*t.Channels, "k"), "-filter" + which, "aformat=channel_layouts=mono|stereo|3.0|quad|5.0|5.1|6.1|7.1"}
	case c.sound == aac:
		return []string{"-c" + which, c.sound, "-b" + which, fmt.Sprint(96*t.Channels, "k")}
	}
	return []string{"-c" + which, c.sound}
}
