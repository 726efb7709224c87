package oracle

import (
	"context"
	"fmt"
	"strings"
)

// EditedName is the name of each row that was edited by hand. The witnesses know it too.
const EditedName = "Edited by hand"

// EndOfRepairs is SQL that tells the witnesses that no row may be written twice from now on.
const EndOfRepairs = "DELETE FROM public.healing"

// SpareFields is how many fields a developer's event has for the columns that are added.
const SpareFields = 16

// SpareField names the nth of them, from 1. Its value is the event's version plus n.
func SpareField(n int) string { return fmt.Sprint("X", n) }

// JudgeHealed is JudgeStored for copies that were damaged while the topics held the truth. Damage
// excuses nothing, but the caller may ask again until the audits have had their time.
//
// It also checks dim_builder, a declared dimension of the developers that has gained so many columns.
func JudgeHealed(ctx context.Context, scene Scene, stored Offsets, addedColumns int) (Verdict, error) {
	tables, err := scene.readCopies(ctx)
	if err != nil {
		return Verdict{}, err
	}
	row := []string{fmt.Sprintf(developerRow, "BuilderId")}
	for n := 1; n <= min(addedColumns, SpareFields); n++ {
		row = append(row, fmt.Sprintf("if(ifNull(%[1]s, 0) = SourceVersion + %[2]d, '', ' with a wrong %[1]s')", SpareField(n), n))
	}
	builders, err := scene.readDimension(ctx, "the declared dimension",
		"SELECT "+strings.Join(row, " || ")+" FROM pin_dev_stats.dim_builder FINAL")
	if err != nil {
		return Verdict{}, err
	}
	tables = append(tables, builders...)
	for i := range tables {
		tables[i].rule = "with no command, " + tables[i].rule
	}
	return judgeUpTo(scene, stored, tables)
}
