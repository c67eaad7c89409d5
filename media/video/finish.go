package video

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lux/lux/internal/wholefile"
	"github.com/lux/lux/media/video/internal/ffmpeg"
	"github.com/lux/lux/media/video/internal/mp4"
)

// finishFile completes the file that ffmpeg has left, having failed or not. If whole, it has all of the source.
//
// An MP4 file is written in fragments, so that it plays whenever the writing stops. It is then copied
// into the usual form. That is also when the last frame gets its duration, and the file its subtitles, which NUT cannot carry.
func (e *encoder) finishFile(failure error, whole bool) error {
	if e.container.isMP4 {
		failure = cmp.Or(failure, e.mendFragments(failure != nil))
	}
	if failure != nil || e.draft.empty() {
		return failure
	}
	held := e.last.Duration > 0 && (e.last.Duration-e.info.Rate.Period()).Abs() > 2*time.Millisecond
	if !e.container.isMP4 && e.subtitles() == nil && (!held || !e.container.isMatroska() && e.container.muxer != "gif") {
		return nil
	}
	if err := e.rewrite(whole); err != nil {
		return fmt.Errorf("it plays, but the copy that finishes it failed: %w", err)
	}
	return nil
}

func (e *encoder) mendFragments(cut bool) error {
	file, err := os.OpenFile(e.draft.current, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	if cut {
		err = mp4.Trim(file)
	}
	if err == nil && e.turn != (turn{}) {
		err = mp4.SetMatrix(file, e.turn)
	}
	return err
}

func (e *encoder) rewrite(whole bool) error {
	file, _, err := wholefile.Beside(e.draft.current)
	if err != nil {
		return err
	}
	file.Close()
	defer os.Remove(file.Name())
	args := append(strings.Fields("-y -copyts -i"), "file:"+e.draft.current)
	subtitles := e.subtitles()
	if subtitles != nil {
		args = append(args, e.subtitleInput(whole)...)
	}
	args = slices.Concat(args, strings.Fields("-map 0:v -map 0:a? -map_chapters 0 -c copy"), e.dateArgs(), subtitles)
	if e.container.isMP4 {
		args = append(args, e.movFlags("")...)
		if e.from != nil && e.from.probe.video.Tags.Timecode != "" {
			args = append(args, "-timecode", e.from.probe.video.Tags.Timecode)
		}
	}
	args = slices.Concat(args, e.durationArgs(whole), e.muxerArgs(), []string{"file:" + file.Name()})
	if _, err := (ffmpeg.Command{Args: args}).Output(context.Background()); err != nil {
		return err
	}
	return os.Rename(file.Name(), e.draft.current)
}

// durationArgs end each track where the source's did.
func (e *encoder) durationArgs(whole bool) (args []string) {
	last := e.endOf(e.last) - e.last.Time
	if e.container.muxer == "gif" {
		args = []string{"-final_delay", strconv.Itoa(int(last.Round(10*time.Millisecond) / (10 * time.Millisecond)))}
	}
	if last > 0 {
		args = append(args, "-bsf:v", lastLasts(fmt.Sprintf("round(%f/TB)", last.Seconds())))
	}
	for i, t := range e.tracks {
		if whole && t.end > 0 && e.container.isMP4 && e.container.takes(t) {
			left := fmt.Sprintf("round(%f/TB)-PTS", (t.end + e.shift).Seconds())
			args = append(args, "-bsf:a:"+strconv.Itoa(i), lastLasts(fmt.Sprintf("if(gt(%s,0),%[1]s,DURATION)", left)))
		}
	}
	return args
}

// lastLasts is a filter that makes each packet last until the next, and the last for the ticks of a formula.
func lastLasts(formula string) string {
	return strings.ReplaceAll("setts=pts=PTS:dts=DTS:duration=if(eq(NEXT_DTS,NOPTS),"+formula+",NEXT_DTS-DTS)", ",", `\,`)
}
