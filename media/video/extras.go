package video

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// dateArgs keep the date of recording, which ffmpeg leaves out of the tags that it copies.
func (r *recipe) dateArgs() []string {
	if r.from == nil {
		return nil
	}
	date, _, _ := strings.Cut(r.from.probe.Format.Tags["creation_time"], ";") // a file may give it twice
	return []string{"-metadata", "creation_time=" + date}
}

// lastingTags are those of a video track that still hold once it is encoded anew.
func lastingTags(tags [][2]string) [][2]string {
	return slices.DeleteFunc(slices.Clone(tags), func(tag [2]string) bool {
		return !slices.Contains([]string{"X-Language", "title", "Disposition"}, tag[0]) // as NUT names them
	})
}

// movFlags joins an MP4 file's flags. The tags of a phone, such as its model and place, need a table of their own.
func (r *recipe) movFlags(flags string) []string {
	if r.from != nil {
		for name := range r.from.probe.Format.Tags {
			if strings.HasPrefix(name, "com.") {
				// That table would also get the source's brands, as if they were tags.
				return strings.Fields("-metadata major_brand= -metadata minor_version= -metadata compatible_brands= -movflags use_metadata_tags" + flags)
			}
		}
	}
	if flags == "" {
		return nil
	}
	return []string{"-movflags", flags}
}

// fieldOrder is "tff" or "bff" if the frames are still the source's pairs of fields, and the codec can say so.
func (r *recipe) fieldOrder() string {
	const linesOfChroma = 4 // in 4:2:0, one for each field
	if r.from == nil || !r.codec.fields || r.from.turn.turns() || r.info.Height != r.from.info.Height || r.info.Height%linesOfChroma != 0 {
		return ""
	}
	return map[string]string{"tt": "tff", "tb": "tff", "bb": "bff", "bt": "bff"}[r.from.probe.video.FieldOrder]
}

const textSubtitles = "subrip ass mov_text webvtt"

// subtitles gives the words that add to the output those of the source's that it holds, from a second input.
// They do not cross the pipes, since NUT has no durations.
func (r *recipe) subtitles() (args []string) {
	if r.from == nil || r.from.path == "" || !r.from.probe.isFormat("mov") && !r.from.probe.isFormat("matroska") {
		return nil
	}
	n := 0
	for _, s := range r.from.probe.Streams {
		var codec string
		switch {
		case s.Type != "subtitle":
		case slices.Contains(strings.Fields(r.container.subtitles), s.Codec):
			codec = "copy"
		case slices.Contains(strings.Fields(textSubtitles), s.Codec):
			codec, _, _ = strings.Cut(r.container.subtitles, " ")
		}
		if codec != "" {
			args, n = append(args, "-map", fmt.Sprint("1:", s.Index), "-c:s:"+strconv.Itoa(n), codec), n+1
		}
	}
	if n > 0 && r.container.muxer == "matroska" {
		args = append(args, "-map", "1:t?") // their fonts
	}
	return args
}

// subtitleInput opens the source again. Unless the output has all of that, it ends with its frames.
func (e *encoder) subtitleInput(whole bool) []string {
	args := []string{"-itsoffset", secondsText(e.shift), "-i", "file:" + e.from.path}
	if !whole {
		args = append(args, "-to", secondsText(max(e.endOf(e.last)+e.shift, e.base.Time(e.lastTick+1-e.base.Ticks(bias)))))
	}
	return args
}
